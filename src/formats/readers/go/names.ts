// Go appends "-N" to a name for GOMAXPROCS, unless that is 1, and a sub-benchmark may end so too: "llama-7".

import type { Measurement } from "../../../model/run.js";

const SUFFIX = /-([1-9]\d{0,3})$/;

/** Returns what splits a printed name. The other names of the log tell whether "-N" is GOMAXPROCS. */
export function procsSplitter(measurements: Measurement[]): (printed: string) => { name: string; procs: string } {
  const names = new Set(measurements.map(({ params }) => params?.name ?? ""));
  const ranOnOne = [...names].some((name) => !SUFFIX.test(name));
  return (printed) => {
    const suffix = SUFFIX.exec(printed);
    const name = printed.slice(0, suffix?.index);
    // A function's own name holds no dash, and `-cpu 1,2` prints each name both ways.
    const isProcs = !printed.includes("/") || !ranOnOne || names.has(name);
    return suffix?.[1] && isProcs ? { name, procs: suffix[1] } : { name: printed, procs: "1" };
  };
}

export function withProcs(name: string, procs: string): string {
  return procs === "1" ? name : `${name}-${procs}`;
}
