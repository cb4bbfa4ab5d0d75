// Reads the jobs from fio's normal output.

import { parseUnit, toBase } from "../../../model/units.js";
import type { LineReader } from "../../format.js";
import type { Results } from "../../results.js";

export const FIO_MARKERS = [": (groupid=", "): rw="];

/** What a job did in one direction. */
export interface Transfer {
  op: string;
  bytesPerSecond: number;
  iops: number;
  /** The mean total latency. */
  seconds?: number;
  /** The 99th percentile of the completion latency, in seconds. */
  p99?: number;
}

export interface Job {
  name: string;
  group: string;
  /** What tells it from another job of its name. */
  settings: string;
  transfers: Transfer[];
  failure?: string;
}

const ANNOUNCEMENT = /^(.+?): \(g=(\d+)\): (rw=.*)/;
const HEADING = /^(.+?): \(groupid=(\d+), jobs=(\d+)\): err= ?(-?\d+)/;
const TRANSFER = /^(read|write|trim): IOPS=([\d.]+)([kM]?), BW=\S+ \(([\d.]+)(\w+\/s)\)/;
/** Version 2 writes KB for 1024 bytes. */
const OLD_TRANSFER = /^(read|write|trim) ?: io=[^,]+, bw=([\d.]+) ?([KMG]?)B\/s, iops=(\d+) ?,/;
const LATENCY = /^lat \((\w+)\): min=.*, avg= *([\d.]+),/;

function transferIn(text: string): Transfer | undefined {
  const [, op, iops, prefix = "", bandwidth, unit = ""] = TRANSFER.exec(text) ?? [];
  if (op) {
    const bytesPerSecond = toBase(Number(bandwidth), parseUnit(unit));
    return { op, bytesPerSecond, iops: Number(iops) * 1000 ** " kM".indexOf(prefix || " ") };
  }
  const [, oldOp, digits, power = "", count] = OLD_TRANSFER.exec(text) ?? [];
  if (!oldOp) return undefined;
  return { op: oldOp, bytesPerSecond: Number(digits) * 1024 ** " KMG".indexOf(power || " "), iops: Number(count) };
}

export function startConsole(results: Results, report: (jobs: Job[], results: Results) => void): LineReader {
  let announced = new Map<string, Job>();
  let jobs: Job[] = [];
  let percentileUnit = "";
  let closed = false;

  function finish(): void {
    if (announced.size + jobs.length === 0) return;
    if (!closed) results.sign = "stops before fio's run status";
    // With `group_reporting`, a group reports under the name of its first job.
    const groups = new Set(jobs.map(({ group }) => group));
    const lost = [...announced.values()].filter(({ group }) => !groups.has(group));
    report([...jobs, ...lost], results);
    [announced, jobs, closed] = [new Map(), [], false];
  }

  function readDetail(job: Job, text: string): void {
    const [transfer, latest] = [transferIn(text), job.transfers.at(-1)];
    const [, unit = "", mean] = LATENCY.exec(text) ?? [];
    const p99 = /\b99\.00th=\[ *(\d+)\]/.exec(text)?.[1];
    percentileUnit = /lat percentiles \((\w+)\)/.exec(text)?.[1] ?? percentileUnit;
    if (transfer) job.transfers.push(transfer);
    else if (latest && mean) latest.seconds = toBase(Number(mean), parseUnit(unit));
    else if (latest && p99) latest.p99 ??= toBase(Number(p99), parseUnit(percentileUnit));
  }

  return {
    line(raw) {
      const text = raw.slice(0, 500).trim();
      const [announcement, heading] = text.includes(": (g") ? [ANNOUNCEMENT.exec(text), HEADING.exec(text)] : [];
      const job = jobs.at(-1);
      if (announcement) {
        const [, name = "", group = "", settings = ""] = announcement;
        if (job || closed) finish();
        const failure = "it started, and printed no results";
        announced.set(`${group} ${name}`, { name, group, settings, transfers: [], failure });
      } else if (heading) {
        const [, name = "", group = "", count, error] = heading;
        if (closed) finish();
        const settings = `${announced.get(`${group} ${name}`)?.settings} ${count}`;
        const failure = error === "0" ? undefined : `fio reported error ${error}`;
        jobs.push({ name, group, settings, transfers: [], failure });
      } else if (text.startsWith("Run status group ")) closed = true;
      else if (job && !closed) readDetail(job, text);
    },
    found: () => jobs.length > 0,
    end: finish,
  };
}
