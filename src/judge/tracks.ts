import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import type { Track } from "../model/timeline.js";
import { Rules } from "./rules.js";
import { figureOf, matchSeries } from "./series.js";

/** Every series of a history under its newest name, matched as the judge matches them. */
export function tracksOf(runs: Run[], policy: Policy = {}): Track[] {
  const rules = new Rules(policy);
  return matchSeries(runs.slice(0, -1), runs.slice(-1), rules, [], { keepRetired: true }).flatMap(
    ({ subject, past, current }) => {
      const { ignore, gate = !subject.side, better = subject.better } = rules.settingsFor(subject);
      const { benchmark, metric, unit, params, minChange } = subject;
      const values = [...past, current[0]].map((m) => (m?.unit === unit ? (figureOf(m) ?? null) : null));
      return ignore
        ? []
        : { benchmark, metric, unit, better, params, minChange, ...(!gate && { side: true as const }), values };
    },
  );
}
