// Finds how far a series' level has risen by small moves, each of which passed the gate. Values are logarithms.

/** A smaller rise is not worth telling, nor is one of under this many times the noise. */
const [MIN_RISE, MIN_NOISES] = [Math.log(1.1), 5];
/** A single move of more than this size, or this share of the whole rise, is a step and not creep. */
const [STEP_SIZE, STEP_SHARE] = [Math.log(1.35), 0.4];
/** The level of the first few runs rests on too few values to measure from. */
const UNSETTLED_RUNS = 4;

export interface Creep {
  /** The level that it rose from. */
  from: number;
  /** How many runs ago it left that level. */
  runs: number;
}

/** `levels` holds the level after each run, and NaN before the first. */
export function creepOf(levels: Float64Array, noise: number): Creep | undefined {
  let start = levels.findIndex((level) => !Number.isNaN(level)) + UNSETTLED_RUNS;
  for (let at = start; at < levels.length; at++) if ((levels[at] as number) < (levels[start] as number)) start = at;
  const lowest = levels[start] as number;
  const rise = (levels.at(-1) as number) - lowest;
  const least = Math.max(MIN_RISE, MIN_NOISES * noise);
  if (!(rise > least)) return undefined;
  start = levels.findLastIndex((level) => level <= lowest + noise);
  let stepped = 0;
  for (let at = start + 1; at < levels.length; at++) {
    const move = (levels[at] as number) - (levels[at - 1] as number);
    if (Math.abs(move) > Math.min(STEP_SIZE, STEP_SHARE * rise)) stepped += move;
  }
  const crept = rise - stepped > Math.max(least, rise / 2);
  return crept ? { from: levels[start] as number, runs: levels.length - 1 - start } : undefined;
}
