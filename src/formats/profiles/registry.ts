import { callgrind } from "./callgrind.js";
import { folded } from "./folded.js";
import type { ProfileFormat } from "./format.js";
import { perf } from "./perf.js";
import { pprof } from "./pprof.js";
import { pytorch } from "./pytorch.js";
import { speedscope } from "./speedscope.js";
import { v8 } from "./v8.js";

/** The first that detects a file reads it. Folded stacks come last, since they have no mark of their own. */
export const PROFILE_FORMATS: ProfileFormat[] = [pytorch, pprof, speedscope, v8, callgrind, perf, folded];
