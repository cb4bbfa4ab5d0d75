/** Debugging switches that distort timing. Runs that differ in one of them are not comparable. */
export const TIMING_SWITCHES = [
  "PACEGATE_BARRIER",
  "TRTLLM_ENABLE_DUMMY_ALLREDUCE",
  "EXPERT_STATISTIC_ITER_RANGE",
] as const;

/** The only keys kept in a run's environment. Others are dropped, since result files can hold tokens and user names. */
export const ENVIRONMENT_KEYS = [
  "gpu",
  "gpu_count",
  "cpu",
  "cpu_count",
  "memory",
  "arch",
  "os",
  "driver",
  "cuda",
  "rocm",
  "runtime",
  "compiler",
  "framework",
  "backend",
  "build",
  "runner",
  ...TIMING_SWITCHES,
] as const;

export type EnvironmentKey = (typeof ENVIRONMENT_KEYS)[number];

export function environmentKey(written: string): EnvironmentKey | undefined {
  return ENVIRONMENT_KEYS.find((key) => key.toLowerCase() === written.toLowerCase());
}
