import { PacegateError } from "./error.js";
import { withoutSecrets } from "./text/secrets.js";
import { quoted } from "./text/words.js";

/** Debugging switches that distort timing. Runs that differ in one of them are not comparable. */
export const TIMING_SWITCHES = [
  "PACEGATE_BARRIER",
  "TRTLLM_ENABLE_DUMMY_ALLREDUCE",
  "EXPERT_STATISTIC_ITER_RANGE",
] as const;

/** The keys that any result file can give. Others are dropped, since such files can hold tokens and user names. */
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
  "pytorch",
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

const SECRET_KEY = /(secret|passw(or)?d|credentials?|(api|access|private)[_.-]?key|token)$/i;

/** The facts that the user gave, under any keys. They are stored and published, so secrets are masked. */
export function givenEnvironment(given: Record<string, string> = {}): Record<string, string> {
  const entries = Object.entries(given).map(([key, value]) => {
    if (!/^[A-Za-z][\w.-]{0,63}$/.test(key)) {
      throw new PacegateError(
        `--env cannot take the key ${quoted(key)}. Write a letter, and then up to 63 letters, digits, _, . or -.`,
      );
    }
    return [
      environmentKey(key.replaceAll("-", "_")) ?? key,
      SECRET_KEY.test(key) ? "***" : withoutSecrets(String(value)),
    ];
  });
  return Object.fromEntries(entries);
}

/** A run as it is saved. `ownKeys` names the user's own facts, which a reader would otherwise drop. */
export function withOwnKeys<T extends { environment?: Record<string, string> }>(run: T): T & { ownKeys?: string[] } {
  const ownKeys = Object.keys(run.environment ?? {}).filter((key) => !environmentKey(key));
  return ownKeys.length > 0 ? { ...run, ownKeys } : run;
}
