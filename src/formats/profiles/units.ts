export interface Unit {
  unit: string;
  /** What a value is multiplied by to be in `unit`. */
  scale: number;
}

const UNITS = new Map<string, Unit>([
  ["nanoseconds", { unit: "s", scale: 1e-9 }],
  ["microseconds", { unit: "s", scale: 1e-6 }],
  ["milliseconds", { unit: "s", scale: 1e-3 }],
  ["seconds", { unit: "s", scale: 1 }],
  ["bytes", { unit: "B", scale: 1 }],
]);

/** Reads the units of pprof and speedscope. Any other is a count of `counted`. */
export function unitOf(name: unknown, counted: string): Unit {
  return UNITS.get(String(name)) ?? { unit: counted.slice(0, 40), scale: 1 };
}
