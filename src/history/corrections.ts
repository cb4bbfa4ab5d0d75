// Version 0.1.0 misread some files. The runs that it stored are given today's names and units, so that their history carries on.

import { parseHeader } from "../formats/table/headers.js";
import { NAMES } from "../formats/table/vocabulary.js";
import { groupBy } from "../model/group.js";
import type { StoredRun } from "../model/history.js";
import { byIdentity, nameOf } from "../model/names.js";
import type { Measurement, Run } from "../model/run.js";
import { parseUnit, toBase } from "../model/units.js";
import { ascending, median } from "../stats/quantiles.js";
import { mergeDuplicates } from "./scrub.js";

/** Luau's verdict on a second VM, Bencher's marks for a benchmark to ignore, and nanobench's for an unstable one. */
const SUFFIX = / \([-+]?[\d.]+%, [^)]*\)|_bencher_ignore\b|BencherIgnore\b|^:wavy_dash: | \(Unstable with .*/g;
/** An old row whose new name is not known is tried against every new row, but not in a table as large as this. */
const MOST_TRIALS = 1_000_000;

function inUnit(old: Measurement, written: string): Measurement {
  const unit = parseUnit(written);
  const scaled = (value: number) => toBase(value, unit);
  return {
    ...old,
    unit: unit.base,
    value: old.value === null ? null : scaled(old.value),
    samples: old.samples?.map(scaled),
  };
}

/** Takes out of the name what was no part of it: a repeat's number, and a long table's metric and unit. */
function reread(old: Measurement): Measurement {
  const entries = Object.entries(old.params ?? {});
  const valueFor = (names: RegExp) => entries.find(([name]) => names.test(name))?.[1];
  const [metric, unit] = [valueFor(NAMES.metric), valueFor(NAMES.unit)];
  const kept = entries.filter(
    ([name]) => ![NAMES.repeatNumber, NAMES.metric, NAMES.unit].some((one) => one.test(name)),
  );
  const params = Object.fromEntries(kept.map(([name, value]) => [name, value.replace(SUFFIX, "")]));
  const benchmark = kept.length < entries.length ? nameOf(params) : old.benchmark.replace(SUFFIX, "");
  const statistic = NAMES.value.exec(old.metric)?.[1] ?? "50";
  const suffix = /^(p?50|median)$/.test(statistic) ? "" : `.${statistic}`;
  return {
    ...(unit && !old.unit ? inUnit(old, unit) : old),
    benchmark,
    params,
    metric: metric === undefined ? old.metric : parseHeader(metric).metric + suffix,
  };
}

/** A figure that was taken for a parameter is still there, in the name. */
function figuresInName(old: Measurement): Measurement[] {
  return Object.entries(old.params ?? {}).flatMap(([name, text]) => {
    const { metric, unit, figure } = parseHeader(name.replaceAll("_(", " ("));
    const value = Number.parseFloat(text.replaceAll(",", ""));
    const { [name]: _, ...params } = old.params ?? {};
    const found = { benchmark: nameOf(params), params, metric, unit: "", better: old.better, value };
    return figure === true && Number.isFinite(value) ? inUnit(found, unit) : [];
  });
}

/** The old figure in the unit of the new one, if both are the same column. */
function asFigureOf(now: Measurement, old: Measurement): Measurement | undefined {
  // `rows_sec` was read as seconds, and `throughput_mb` as a size.
  if (old.unit === "s" && now.metric === `${old.metric}/s`) return old;
  if (old.metric !== now.metric) return undefined;
  if (old.unit === now.unit || `${old.unit}/s` === now.unit) return old;
  const converted = inUnit(old, old.unit.replace(/\s*\(.*\)$/, "") || parseHeader(old.metric).unit);
  return converted.unit === now.unit ? converted : undefined;
}

/** A corrected name has lost some parameters or gained some, and has changed none. */
function isSameBenchmark(now: Measurement, old: Measurement): boolean {
  if (now.benchmark === old.benchmark) return true;
  if (`${now.benchmark} `.startsWith(`${old.benchmark} `) && !Object.keys(old.params ?? {}).length) return true;
  const shared = Object.keys(old.params ?? {}).filter((name) => now.params?.[name] !== undefined);
  return shared.length > 0 && shared.every((name) => old.params?.[name] === now.params?.[name]);
}

/**
 * Shares out the samples of benchmarks that were merged under one name. Their order was not stored, so the smallest go
 * to the one that is smallest now. A slowdown that changes that order is spread over several rows, and is not lost.
 */
function sharedOut(old: Measurement, heirs: Measurement[]): Measurement[] {
  const samples = [...ascending(old.samples ?? [])];
  const share = samples.length / heirs.length;
  const sorted = heirs.toSorted((a, b) => (a.value ?? 0) - (b.value ?? 0));
  const own = (at: number) => samples.slice(Math.round(at * share), Math.round((at + 1) * share));
  if (heirs.length > 1 && (share < 1 || !Number.isInteger(share))) {
    // Nothing can be shared out, but what has always failed is still not the branch's fault.
    return old.failure ? heirs.filter(({ failure }) => failure) : [];
  }
  return sorted.map(({ benchmark, metric, unit, better, params, side }, at) => ({
    ...old,
    ...{ benchmark, metric, unit, better, params, side },
    ...(heirs.length > 1 && { value: median(own(at)), samples: own(at), sampleCount: undefined }),
  }));
}

function corrected(measurements: Measurement[], today: Measurement[]): Measurement[] {
  const [stored, present] = [byIdentity(measurements), byIdentity(today)];
  const stale = new Set(measurements.filter((old) => present.get(old)?.unit !== old.unit));
  const fresh = today.filter((now) => stored.get(now)?.unit !== now.unit);
  if (fresh.length === 0) return measurements;

  const [named, searched] = [byIdentity(fresh), stale.size * fresh.length > MOST_TRIALS ? [] : fresh];
  const guesses = [...stale].flatMap((old) =>
    [reread(old), ...figuresInName(reread(old))].map((guess) => ({ old, guess })),
  );
  const links = [...groupBy(guesses, ({ guess }) => JSON.stringify([guess.benchmark, guess.metric])).values()].flatMap(
    (same) => {
      const [guess] = mergeDuplicates(same.map((one) => one.guess));
      const exact = guess && named.get(guess);
      const heirs = (exact ? [exact] : searched).filter(
        (now) => guess && isSameBenchmark(now, guess) && asFigureOf(now, guess),
      );
      const figure = guess && heirs[0] && asFigureOf(heirs[0], guess);
      return figure ? { olds: same.map(({ old }) => old), heirs, rows: sharedOut(figure, heirs) } : [];
    },
  );
  // A new row that two old ones could have become is left without a past.
  const claims = groupBy(
    links.flatMap(({ heirs }) => heirs),
    (now) => now,
  );
  const sure = links.filter(
    ({ heirs, rows }) => rows.length > 0 && heirs.every((now) => claims.get(now)?.length === 1),
  );
  const replaced = new Set(sure.flatMap(({ olds }) => olds));
  return [...measurements.filter((old) => !replaced.has(old)), ...sure.flatMap(({ rows }) => rows)];
}

/** `today` is a run that today's readers have read. */
export function withCorrections<Stored extends Run & Pick<StoredRun, "reading">>(
  runs: Stored[],
  today?: Run,
): Stored[] {
  const gatesGoodput = today?.measurements.some(({ metric, side }) => metric === "goodput" && !side);
  return runs.map((run) => {
    const named = run.reading || !today ? run.measurements : corrected(run.measurements, today.measurements);
    // Goodput used to be stored as a side figure, which would leave it ungated until main is recorded again.
    const measurements = gatesGoodput
      ? named.map((m) => (m.metric === "goodput" ? { ...m, side: undefined } : m))
      : named;
    return measurements === run.measurements ? run : { ...run, measurements };
  });
}
