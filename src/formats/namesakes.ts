// Keeps apart benchmarks that share a name and come from different places, such as two binaries in one log.

import { nameOf, type Params } from "../model/names.js";
import type { Measurement } from "../model/run.js";
import { textsOf } from "./figure.js";

interface Namesake {
  origin: Params;
  /** The parameters without the origin. */
  params: Params;
}

function rename(measurement: Measurement, params: Params, origin: Params): void {
  const added = Object.entries(origin).map(([key, text]) => [Object.hasOwn(params, key) ? `origin.${key}` : key, text]);
  measurement.params = { ...params, ...Object.fromEntries(added) };
  measurement.benchmark = nameOf(measurement.params ?? {});
}

export class Namesakes {
  /** The origin with which each name first came, as JSON. */
  private readonly first = new Map<string, string>();
  /** For each name that came with several origins, those origins by the provisional name of each. */
  private readonly shared = new Map<string, Map<string, Namesake>>();

  /** Gives the measurement a provisional name if another origin has its own, so that the two are not merged. */
  place(measurement: Measurement, written: Record<string, unknown>): void {
    const { benchmark, params = {} } = measurement;
    const origin = textsOf(written);
    const id = JSON.stringify(origin);
    const first = this.first.get(benchmark);
    if (first === undefined) this.first.set(benchmark, id);
    if (first === undefined || first === id) return;
    const group = this.shared.get(benchmark) ?? new Map([[benchmark, { origin: JSON.parse(first), params }]]);
    measurement.benchmark = `${benchmark} ${id}`;
    this.shared.set(benchmark, group.set(measurement.benchmark, { origin, params }));
  }

  /** Adds to each shared name the parts in which its origins differ. Returns the names that only order tells apart. */
  settle(measurements: Measurement[]): string[] {
    const settled = new Map<string, Namesake>();
    const numbered: string[] = [];
    for (const [name, group] of this.shared) {
      const origins = [...group.values()].map(({ origin }) => origin);
      const all = [...new Set(origins.flatMap(Object.keys))];
      const keys = all.filter((key) => origins.some((origin) => origin[key] !== origins[0]?.[key]));
      if (keys.includes("occurrence")) numbered.push(name);
      for (const [provisional, { origin, params }] of group) {
        const telling = Object.entries(origin).filter(([key]) => keys.includes(key));
        settled.set(provisional, { origin: Object.fromEntries(telling), params });
      }
    }
    for (const measurement of settled.size > 0 ? measurements : []) {
      const namesake = settled.get(measurement.benchmark);
      if (namesake) rename(measurement, namesake.params, namesake.origin);
    }
    return numbered;
  }
}
