import { groupBy } from "../../../model/group.js";
import { maxOf, sum } from "../../../stats/quantiles.js";
import type { Figure } from "../../figure.js";
import type { Format } from "../../format.js";
import { occurrences } from "../../identity.js";
import { asNumber, asObject, asObjects, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { FIO_MARKERS, type Job, startConsole, type Transfer } from "./fio-console.js";

const OPERATIONS = ["read", "write", "trim"];
const SETTINGS = ["rw", "readwrite", "bs", "iodepth", "ioengine", "numjobs"];

/** The clones of `numjobs` are added up, as `group_reporting` would do. */
function figuresOf(transfers: Transfer[]): Figure[] {
  const total = (of: (transfer: Transfer) => number) => sum(transfers.map(of));
  const iops = total((transfer) => transfer.iops);
  const latency = total((transfer) => (transfer.seconds ?? 0) * transfer.iops) / iops;
  const tail = maxOf(transfers.map(({ p99 = 0 }) => p99));
  return [
    { metric: "bandwidth", unit: "B/s", value: total(({ bytesPerSecond }) => bytesPerSecond) },
    // `gtod_reduce` turns the latencies off.
    ...(latency > 0 ? [{ metric: "latency.mean", unit: "s", value: latency }] : []),
    { metric: "iops", unit: "ops/s", value: iops, side: true },
    ...(tail > 0 ? [{ metric: "latency.p99", unit: "s", value: tail, side: true }] : []),
  ];
}

function report(jobs: Job[], results: Results): void {
  // A script may append the output of many runs that all have one name, so they are numbered across the file.
  const number = results.stateOf(occurrences);
  for (const [key, clones] of groupBy(jobs, ({ name, group, settings }) => `${name}\n${group} ${settings}`)) {
    const [{ name }] = clones;
    const transfers = clones.flatMap((job) => job.transfers);
    const failure = clones.find((job) => job.failure)?.failure;
    if (transfers.length === 0)
      results.add({ name, metric: "bandwidth", unit: "B/s", failure: failure ?? "it moved no data" });
    for (const [op, own] of groupBy(transfers, ({ op }) => op)) {
      const origin = { occurrence: number(`${name} ${op}`, key) };
      for (const figure of figuresOf(own)) results.add({ ...figure, name, params: { op }, origin, failure });
    }
  }
}

/** Version 2 has only KiB/s and microseconds. */
function transferOf(op: string, { bw_bytes, bw, iops, lat_ns, lat, clat_ns, clat }: JsonObject): Transfer {
  const perSecond = lat_ns ? 1e9 : 1e6;
  return {
    op,
    bytesPerSecond: asNumber(bw_bytes) ?? (asNumber(bw) ?? Number.NaN) * 1024,
    iops: asNumber(iops) ?? Number.NaN,
    seconds: (asNumber(asObject(lat_ns ?? lat).mean) ?? 0) / perSecond,
    p99: (asNumber(asObject(asObject(clat_ns ?? clat).percentile)["99.000000"]) ?? 0) / perSecond,
  };
}

function read(document: unknown, results: Results): void {
  const { jobs, client_stats, "global options": globals, "fio version": version } = asObject(document);
  results.describe({ framework: version });
  const found = asObjects(jobs ?? client_stats).map((job): Job => {
    const options = { ...asObject(globals), ...asObject(job["job options"]) };
    return {
      name: asText(job.jobname) ?? "job",
      group: asText(job.groupid) ?? "0",
      settings: SETTINGS.map((key) => asText(options[key])).join(),
      transfers: OPERATIONS.filter((op) => asNumber(asObject(job[op]).io_bytes)).map((op) =>
        transferOf(op, asObject(job[op])),
      ),
      failure: asNumber(job.error) ? `fio reported error ${asNumber(job.error)}` : undefined,
    };
  });
  report(found, results);
}

export const fio: Format = {
  name: "fio",
  title: "fio: `--output-format=json`, and the normal output",
  gated: "bandwidth, latency.mean",
  json: { recognises: (document) => has(document, "fio version"), read },
  log: { markers: FIO_MARKERS, start: (results) => startConsole(results, report) },
};
