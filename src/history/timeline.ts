import { tracksOf } from "../judge/steps.js";
import type { Policy } from "../model/policy.js";
import type { Timeline } from "../model/timeline.js";
import type { LineHistory } from "./lines.js";

export function timelineOf({ suite, machine, runs }: LineHistory, policy?: Policy): Timeline {
  return {
    suite,
    machine,
    commits: runs.map(({ commit, date }) => ({ commit, date })),
    tracks: tracksOf(runs, policy),
  };
}
