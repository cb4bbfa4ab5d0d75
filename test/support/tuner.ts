import { times } from "./random.js";

const KERNEL = "moe_ck2stages_gemm2_256x32x64x128_1x4_MulABScaleExpertWeight_v1";

/** A table like those of aiter's tuner: 624 configurations with long names, many of which start with another's values. */
export function tunerTable(rowAt: (at: number) => { us: number; kernel?: string } = () => ({ us: 100 })): string {
  const rows = times(624, (at) => {
    const { us, kernel = "Quant2" } = rowAt(at);
    const pick = <T>(every: number, values: T[]) => values[Math.floor(at / every) % values.length];
    const [type, quant] = at % 2 ? ["float8_e4m3fn", "per_Token"] : ["float8_e4m3fnuz", "per_1x128"];
    const shape = [2 ** (at % 13), pick(13, [128, 1280, 256, 2560]), pick(52, [8, 80, 33, 256, 257, 384])];
    const types = [
      `ActivationType.${pick(312, ["Silu", "Gelu"])}`,
      `torch.${type}`,
      `torch.${type}`,
      `QuantType.${quant}`,
    ];
    return [...shape, at % 3 ? 7168 : 4096, ...types, `${KERNEL}_${kernel}`, us].join(",");
  });
  return ["token,inter_dim,expert,model_dim,act_type,q_dtype_a,q_dtype_w,q_type,kernelName1,us", ...rows, ""].join(
    "\n",
  );
}
