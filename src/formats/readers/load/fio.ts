import type { Format } from "../../format.js";
import { occurrences } from "../../identity.js";
import { asNumber, asObject, asObjects, asText, has, type JsonObject } from "../../input/json.js";
import type { Results } from "../../results.js";
import { FIO_MARKERS, type Job, startConsole, type Transfer } from "./fio-console.js";

const OPERATIONS = ["read", "write", "trim"];
const SETTINGS = ["rw", "readwrite", "bs", "iodepth", "ioengine", "numjobs"];

/** The clones of `numjobs` are added up, as `group_reporting` would do. */
function addTransfers(
  transfers: Transfer[],
  add: (metric: string, unit: string, value: number, side?: boolean) => void,
): void {
  const sum = (of: (transfer: Transfer) => number) => transfers.reduce((total, transfer) => total + of(transfer), 0);
  const iops = sum((transfer) => transfer.iops);
  add(
    "bandwidth",
    "B/s",
    sum(({ bytesPerSecond }) => bytesPerSecond),
  );
  const latency = sum((transfer) => (transfer.seconds ?? 0) * transfer.iops) / iops;
  // `gtod_reduce` turns the latencies off.
  if (latency > 0) add("latency.mean", "s", latency);
  add("iops", "ops/s", iops, true);
  const tail = transfers.reduce((worst, { p99 = 0 }) => Math.max(worst, p99), 0);
  if (tail > 0) add("latency.p99", "s", tail, true);
}

function report(jobs: Job[], results: Results, number: ReturnType<typeof occurrences>): void {
  const clones = new Map<string, [Job, ...Job[]]>();
  for (const job of jobs) {
    const key = `${job.name}\n${job.group} ${job.settings}`;
    if (!clones.get(key)?.push(job)) clones.set(key, [job]);
  }
  for (const [key, all] of clones) {
    const [{ name }] = all;
    const transfers = all.flatMap((job) => job.transfers);
    const failure = all.find((job) => job.failure)?.failure;
    if (transfers.length === 0)
      results.add({ name, metric: "bandwidth", unit: "B/s", failure: failure ?? "it moved no data" });
    for (const op of new Set(transfers.map((transfer) => transfer.op))) {
      const origin = { occurrence: number(`${name} ${op}`, key) };
      addTransfers(
        transfers.filter((transfer) => transfer.op === op),
        (metric, unit, value, side) =>
          results.add({ name, params: { op }, origin, metric, unit, value, side, failure }),
      );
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

/** Each file's numbering, since a script may append the JSON of many runs that all have one name. */
const numbering = new WeakMap<Results, ReturnType<typeof occurrences>>();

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
  const number = numbering.get(results) ?? occurrences();
  numbering.set(results, number);
  report(found, results, number);
}

export const fio: Format = {
  name: "fio",
  title: "fio: `--output-format=json`, and the normal output",
  gated: "bandwidth, latency.mean",
  json: { recognises: (document) => has(document, "fio version"), read },
  log: {
    markers: FIO_MARKERS,
    start: (results) => {
      const number = occurrences();
      return startConsole(results, (jobs) => report(jobs, results, number));
    },
  },
};
