import { PacegateError } from "../../model/error.js";

/** Both ends count. */
export interface IterationRange {
  first?: number;
  last?: number;
}

/** Those of the recorded iterations, which are in order, that lie in the range. */
export function chosenIterations(recorded: number[], { first = 0, last = Infinity }: IterationRange, file: string) {
  const chosen = recorded.filter((iteration) => iteration >= first && iteration <= last);
  if (chosen.length > 0) return chosen;
  const held = `${recorded[0]}-${recorded.at(-1)}`;
  throw new PacegateError(`no iteration is in the range that was given. Choose within ${held}.`, { file });
}
