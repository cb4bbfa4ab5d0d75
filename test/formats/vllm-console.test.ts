import { expect, test } from "vitest";
import { figures, lines, readContent, refusal } from "../support/results.js";
import { benchmarks, byMetric, failures, fixtureText, gated } from "../support/serving.js";

const log = fixtureText("vllm-console/serve.log");
const NAME = "acme/chat-8b backend=openai dataset=random input=512 output=128 prompts=200 rate=4";
const GATED = { throughput: 491.54, "ttft.p50": 0.1204, "tpot.p50": 0.0235, "requests.failed": 3 };

test("the settings name the run, and say how many requests failed", async () => {
  const result = await readContent(log);
  expect(benchmarks(result)).toEqual([NAME]);
  expect(gated(result)).toEqual(GATED);
  expect(byMetric(result)).toMatchObject({ "throughput.peak": 702, "throughput.total": 2457.7, "itl.p99": 0.088 });
  expect(result.warnings).toEqual([]);
});

test("a prefix on every line changes nothing", async () => {
  const result = await readContent(log.replace(/^(?=.)/gm, "(client pid=7) INFO 01-05 10:15:00 "));
  expect(figures(result)).toEqual(figures(await readContent(log)));
});

test("each table of a sweep has its own rate", async () => {
  const second = log.slice(log.indexOf("Starting")).replaceAll(/ 4\.0/g, " 8.0");
  expect(benchmarks(await readContent(log + second))).toEqual([NAME, NAME.replace("rate=4", "rate=8")]);
});

test("SGLang's table holds its own settings", async () => {
  const result = await readContent(
    lines(
      "============ Serving Benchmark Result ============",
      "Backend:                                 sglang",
      "Traffic request rate:                    inf",
      "Max reqeuest concurrency:                8",
      "Successful requests:                     50",
      "Output token throughput (tok/s):         300.25",
      "Concurrency:                             7.71",
      "Median E2E Latency (ms):                 900.00",
      "Median TTFT (ms):                        50.00",
      "=".repeat(50),
    ),
  );
  expect(benchmarks(result)).toEqual(["backend=sglang concurrency=8 rate=inf"]);
  expect(byMetric(result)).toEqual({
    throughput: 300.25,
    "ttft.p50": 0.05,
    "latency.p50": 0.9,
    "requests.completed": 50,
  });
});

test("a run that printed no table is a failure, whatever follows it", async () => {
  const crashed = log.slice(0, log.indexOf("====="));
  for (const text of [crashed, crashed + log, crashed + log.slice(log.indexOf("Starting"))]) {
    const [first] = (await readContent(text)).measurements;
    expect(first).toMatchObject({
      benchmark: NAME,
      metric: "throughput",
      failure: "it started, and printed no results",
    });
  }
});

test("a table that is cut within a number is a failure, and one without its last rule is not", async () => {
  const cut = await readContent(log.slice(0, log.indexOf("120.40") + 2));
  expect(failures(cut)).toEqual(["its table is cut short"]);
  expect(byMetric(cut)["ttft.p50"]).toBeUndefined();
  expect(failures(await readContent(log.slice(0, log.lastIndexOf("=".repeat(50)))))).toEqual([undefined]);
});

test("a garbled row gets a warning with its line", async () => {
  const result = await readContent(log.replace("120.40", "12NCCL INFO"));
  expect(gated(result)["ttft.p50"]).toBeNull();
  expect(result.warnings.join()).toMatch(/\b16\b.*cannot be read/);
});

test("a script that only mentions the banner is no result", async () => {
  await refusal(readContent(lines("+ grep '= Serving Benchmark Result =' out.log", "done")));
});
