// Resolves the policy and its rules into the settings for one measurement.

import type { Notice } from "../model/comparison.js";
import { PacegateError } from "../model/error.js";
import { DEFAULT_NAMES } from "../model/history.js";
import { type Identity, matches, paramOf, wildcards } from "../model/names.js";
import { type Amount, METHODS, type Policy, type Rule, SENSITIVITIES } from "../model/policy.js";
import type { Measurement } from "../model/run.js";
import { quoted } from "../model/text/words.js";
import { parseAmount } from "../model/units.js";
import { namesSuite } from "../model/waiver.js";

const DEFAULT_WARN = 0.1;
const DEFAULT_FAIL = 0.15;

export interface Settings extends Pick<Rule, "warn" | "fail" | "better" | "gate" | "ignore"> {
  /** `minChange`, `floor` and `ceiling` are in the measurement's unit. */
  minChange?: number;
  floor?: number;
  ceiling?: number;
}

/** Returns the warn and fail limits with defaults filled in, adjusted so that warn never exceeds fail. */
export function limitsOf({ warn, fail }: Settings, defaultFail = DEFAULT_FAIL): { warn: number; fail: number } {
  if (fail === undefined) return { warn: warn ?? DEFAULT_WARN, fail: Math.max(defaultFail, warn ?? 0) };
  return { warn: Math.min(warn ?? DEFAULT_WARN, fail), fail };
}

function selects(rule: Rule, { benchmark, metric, params }: Measurement): boolean {
  return (
    (rule.benchmark === undefined || matches(rule.benchmark, benchmark)) &&
    (rule.metric === undefined || matches(rule.metric.toLowerCase(), metric.toLowerCase())) &&
    Object.entries(rule.params ?? {}).every(([param, pattern]) => {
      const value = paramOf(params, param) ?? paramOf(params, param.toLowerCase());
      return value !== undefined && matches(pattern.toLowerCase(), value.toLowerCase());
    })
  );
}

/** Returns the amount in `unit`, or undefined if it is in another: `minChange: 5 us` does not apply to a size. */
function amountIn(amount: Amount | undefined, unit: string): number | undefined {
  if (amount === undefined) return undefined;
  const parsed = parseAmount(amount);
  if (!parsed) throw new PacegateError(`${quoted(String(amount))} is not an amount. Write one such as "5 us".`);
  return parsed.unit === undefined || parsed.unit === unit ? parsed.value : undefined;
}

function settingsIn(rule: Rule, unit: string): Settings {
  const { warn, fail, better, gate, ignore } = rule;
  const [minChange, floor, ceiling] = [rule.minChange, rule.floor, rule.ceiling].map((amount) =>
    amountIn(amount, unit),
  );
  const entries = Object.entries({ warn, fail, better, gate, ignore, minChange, floor, ceiling });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function describe({ suite, benchmark, metric, params }: Rule): string {
  const parts = Object.entries({ suite, benchmark, metric, ...params }).filter(([, pattern]) => pattern !== undefined);
  return parts.map(([key, pattern]) => `${key} ${quoted(String(pattern))}`).join(", ") || "every benchmark";
}

export class Rules {
  private readonly all: Rule[];
  /** Those that apply to the suite. */
  private readonly rules: Rule[];
  private readonly suite: string;
  private readonly defaults: Settings;
  private readonly used = new Set<Rule>();
  readonly renames: Rule[];

  constructor({
    method = "auto",
    sensitivity = "normal",
    warn,
    fail,
    rules = [],
    suite = DEFAULT_NAMES.suite,
  }: Policy) {
    if (!METHODS.includes(method)) {
      throw new PacegateError(`method is ${quoted(method)}, but the methods are ${METHODS.join(", ")}.`);
    }
    if (!SENSITIVITIES.includes(sensitivity)) {
      throw new PacegateError(
        `sensitivity is ${quoted(sensitivity)}, but it must be one of ${SENSITIVITIES.join(", ")}.`,
      );
    }
    for (const limit of [warn, fail, ...rules.flatMap((rule) => [rule.warn, rule.fail])]) {
      if (limit === undefined || (typeof limit === "number" && limit >= 0)) continue;
      throw new PacegateError(`the limit ${limit} is not a number of 0 or more. Write 0.1 for 10%.`);
    }
    [this.all, this.suite] = [rules, suite];
    this.rules = rules.filter((rule) => namesSuite(rule, suite));
    this.renames = this.rules.filter((rule) => rule.rename !== undefined);
    this.defaults = { warn, fail };
  }

  /** `former` is the baseline's measurement. A rule that matches its name applies too. */
  settingsFor(measurement: Measurement, former?: Measurement): Settings {
    // Limits for speed do not suit errors or accuracy, so those take only the limits of a rule that names a metric.
    const quality = measurement.quality ?? former?.quality;
    let settings: Settings = quality ? {} : this.defaults;
    for (const rule of this.rules) {
      if (!selects(rule, measurement) && !(former && selects(rule, former))) continue;
      const own = settingsIn(
        quality && rule.metric === undefined ? { ...rule, warn: undefined, fail: undefined } : rule,
        measurement.unit,
      );
      if (Object.keys(own).length > 0) this.used.add(rule);
      // If a rule's warn limit is above the inherited fail limit, the fail limit rises to match.
      const fail = (own.warn ?? 0) > (settings.fail ?? Number.POSITIVE_INFINITY) ? own.warn : settings.fail;
      settings = { ...settings, fail, ...own };
    }
    return settings;
  }

  /** Returns the new name of a baseline measurement, if a rule renames it. */
  renamed(measurement: Measurement): Identity | undefined {
    const rule = this.renames.findLast((candidate) => selects(candidate, measurement));
    if (!rule) return undefined;
    this.used.add(rule);
    const field = rule.benchmark === undefined ? "metric" : "benchmark";
    const kept = wildcards(rule[field] ?? "", measurement[field]) ?? [];
    const name = rule.rename?.replaceAll("*", () => kept.shift() ?? "");
    return { benchmark: measurement.benchmark, metric: measurement.metric, [field]: name };
  }

  /** A notice for each rule that has matched nothing so far. */
  unused(): Notice[] {
    return this.all.flatMap((rule, index): Notice[] => {
      if (this.used.has(rule) || !this.rules.includes(rule)) return [];
      const message =
        `rule ${index + 1} (${describe(rule)}) matches nothing. A pattern must match the whole name, with * for any ` +
        "text, and an amount must be in a unit that suits the metric; `pacegate read` shows both.";
      return [{ kind: "unused-rule", message, rule: index, ...(rule.suite !== undefined && { suite: this.suite }) }];
    });
  }
}
