import { folded } from "./folded.js";
import type { ProfileFormat } from "./format.js";
import { pytorch } from "./pytorch.js";

/** The first that detects a file reads it. Folded stacks come last, since they have no mark of their own. */
export const PROFILE_FORMATS: ProfileFormat[] = [pytorch, folded];
