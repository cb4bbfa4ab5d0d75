import { occurrences } from "../../identity.js";

/**
 * Returns a function that numbers the benchmarks of one run that share a name and a title, as under a `GENERATE`.
 * Code outside a section runs again for each section, and those runs are repeats.
 */
export function catch2Occurrences(): (title: string, name: string) => number {
  const number = occurrences();
  const parents = new Set<string>();
  return (title, name) => {
    for (const { index } of title.matchAll(/\//g)) parents.add(title.slice(0, index));
    return parents.has(title) ? 1 : number(`${title}\n${name}`);
  };
}
