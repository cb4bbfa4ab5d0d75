import { sum } from "../../../stats/quantiles.js";
import type { Format, LineReader } from "../../format.js";
import { occurrences } from "../../identity.js";
import type { Results } from "../../results.js";
import { ServingRun } from "../inference/serving-run.js";

const TIME = String.raw`(\d+\.\d\d)(us|ms|s|m|h)`;
const START = /^Running \S+ test @ (\w+:\/\/[^/\s]+)(\S*)/;
const LOAD = /^(\d+) threads and (\d+) connections$/;
const LATENCY = new RegExp(String.raw`^Latency +${TIME} +\S+ +${TIME} `);
const PERCENTILE = new RegExp(String.raw`^(\d{1,2}(?:\.\d+)?)% +${TIME}$`);
const STATISTICS = "Thread Stats   Avg";

class WrkRun extends ServingRun {
  server = "";
  path?: string;
  params: Record<string, string | undefined> = {};
  responses: number | null = null;
  badResponses = 0;
  socketErrors = 0;

  time(statistic: string, digits = "", unit = ""): void {
    this.latency("latency", statistic, Number(digits), unit === "m" ? "min" : unit);
  }

  line(text: string): void {
    const [load, latency, percentile] = [LOAD.exec(text), LATENCY.exec(text), PERCENTILE.exec(text)];
    if (load) this.params = { threads: load[1], connections: load[2] };
    else if (latency) {
      this.time("mean", latency[1], latency[2]);
      this.time("max", latency[3], latency[4]);
    }
    // wrk2 may print a second distribution, which is not corrected for coordinated omission. The first is kept.
    else if (percentile) this.time(`p${percentile[1]}`, percentile[2], percentile[3]);
    else if (/^\d+ requests in /.test(text)) this.responses = Number.parseInt(text, 10);
    else if (text.startsWith("Non-2xx or 3xx responses: ")) this.badResponses = Number(text.split(": ")[1]);
    else if (text.startsWith("Socket errors: ")) this.socketErrors = sum(text.match(/\d+/g)?.map(Number) ?? []);
  }
}

function start(results: Results): LineReader {
  let run: WrkRun | undefined;
  const number = occurrences();

  function finish(failure?: string): void {
    if (!run) return;
    const { server, path, params, responses, badResponses, socketErrors } = run;
    if (failure) results.sign = "stops before wrk's totals";
    // The host and port are left out of the name, since they tend to differ between jobs.
    const origin = { occurrence: number(JSON.stringify([path, params]), server) };
    const counts = {
      completed: responses === null ? null : responses - badResponses,
      failed: badResponses + socketErrors,
    };
    const identity = results.options.name ? { params: { ...params, path } } : { name: path, params };
    run.report(results, { ...identity, origin, ...counts, failure }, [
      ["throughput.requests"],
      ["latency.p50", "latency.mean"],
    ]);
    run = undefined;
  }

  function abandon(): void {
    // autocannon starts with the same line as wrk, and does not count threads.
    if (run?.params.threads || run?.figures.size || !results.isEmpty) finish("it started, and printed no totals");
  }

  return {
    line(raw) {
      const text = raw.slice(0, 1000).trim();
      const [, server, path] = START.exec(text) ?? [];
      if (server) {
        abandon();
        run = Object.assign(new WrkRun(), { server, path: path || "/" });
      } else if (text.includes(STATISTICS)) run ??= new WrkRun();
      const rate = /^Requests\/sec: +(\d+\.\d\d)$/.exec(text)?.[1];
      if (!rate) run?.line(text);
      else {
        run?.rate("throughput.requests", Number(rate));
        finish();
      }
    },
    end: abandon,
  };
}

export const wrk: Format = {
  name: "wrk",
  aliases: ["wrk2"],
  title: "wrk and wrk2: the console output",
  gated: "throughput.requests, latency.p50 or else latency.mean, requests.failed",
  log: { markers: [STATISTICS, " threads and "], start },
};
