// The history on a terminal.

import { describeLine, shortCommit } from "../model/history.js";
import type { RunSummary, Timeline, Track } from "../model/timeline.js";
import { formatChange, formatValue, grouped } from "../model/words.js";
import { notACommand, visible } from "./escape.js";
import { grid } from "./grid.js";

const MOST_ROWS = 20;
const BARS = "▁▂▃▄▅▆▇█";
const SPARK_WIDTH = 80;

export const minuteOf = (date: string): string => date.slice(0, 16).replace("T", " ");

async function newestRows(header: string[], rows: string[][], right: boolean[], all: boolean): Promise<string[]> {
  const shown = (all ? rows : rows.slice(-MOST_ROWS)).toReversed();
  const more = rows.length - shown.length;
  return [
    ...(await grid([header, ...shown], right)),
    ...(more > 0 ? [`  and ${grouped(more)} older; --all lists every one`] : []),
  ];
}

/** Newest first. */
export function runLines(runs: RunSummary[], all = false): Promise<string[]> {
  const rows = runs.map(({ id, commit, date, suite, machine, measurements, shard, state }) => [
    shortCommit(id),
    shortCommit(commit),
    minuteOf(date),
    suite,
    machine,
    measurements === undefined ? "" : grouped(measurements),
    [shard && `shard ${shard}`, state !== "kept" && state].filter(Boolean).join(", "),
  ]);
  const header = ["run", "commit", "date (UTC)", "suite", "machine", "measurements", ""];
  return newestRows(
    header,
    rows,
    header.map((name) => name === "measurements"),
    all,
  );
}

function sparkline(values: number[]): string {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => BARS[Math.round(((value - least) / (most - least || 1)) * (BARS.length - 1))]).join("");
}

export async function trackLines(timeline: Timeline, track: Track, all = false): Promise<string[]> {
  const points = timeline.commits.flatMap((point, at) => {
    const value = track.values[at];
    return typeof value === "number" ? { ...point, value } : [];
  });
  const rows = points.map(({ commit, date, value }, at) => {
    const before = points[at - 1]?.value;
    return [
      shortCommit(commit),
      minuteOf(date),
      formatValue(value, track.unit),
      before ? formatChange(value / before - 1) : "",
    ];
  });
  return [
    notACommand(visible(`${track.benchmark} (${track.metric}), ${describeLine(timeline)}`)),
    `  ${sparkline(points.slice(-SPARK_WIDTH).map(({ value }) => value))}`,
    ...(await newestRows(["commit", "date (UTC)", "value", "change"], rows, [false, false, true, true], all)),
  ];
}
