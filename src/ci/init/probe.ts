import { readFileSync, writeFileSync } from "node:fs";
import { PacegateError } from "../../model/error.js";

export const PROBE = "pacegate_probe.py";

/** Copies the probe, which the build puts beside the command, into this folder. False if the name is taken. */
export function copyProbe(): boolean {
  const source = readFileSync(new URL(PROBE, import.meta.url));
  try {
    writeFileSync(PROBE, source, { flag: "wx" });
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EEXIST") return false;
    throw new PacegateError(`cannot write ${PROBE} here (${code}). Run this in a folder that you can write to.`);
  }
}
