// dashboard.mjs [SERIES [RUNS]]: how large the dashboard is, and how soon it is written and usable. Needs chromium on PATH.

import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { CLI, report, save, scratch, timeNode, times } from "./measure.mjs";

const [SERIES = 1000, RUNS = 500] = process.argv.slice(2).map(Number);
const ROUNDS = 3;

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

/** Noise with rare spikes. Every third series has a step, and every twentieth drifts. */
function seriesOf(index) {
  const [level, noise, step] = [40 + (index % 911), 0.01 + 0.1 * random(), index % 3 ? RUNS : RUNS * random()];
  return times(RUNS, (run) => {
    const trend = (run > step ? 1.2 : 1) * (index % 20 ? 1 : 1 + (0.3 * run) / RUNS);
    return level * trend * (1 + noise * (random() - random())) * (random() < 0.02 ? 1.4 : 1);
  });
}

function dataJs() {
  const series = times(SERIES, seriesOf);
  const entries = times(RUNS, (run) => ({
    commit: { id: (run + 1).toString(16).padStart(8, "0").repeat(5) },
    date: 1.7e12 + run * 864e5,
    tool: "customSmallerIsBetter",
    benches: series.map((values, at) => ({
      name: `moe_gemm/bf16/token=${at >> 4}/dim=${128 * (1 + (at % 16))}`,
      value: values[run],
      unit: "us",
    })),
  }));
  return save("data.js", `window.BENCHMARK_DATA = ${JSON.stringify({ entries: { Benchmark: entries } })}`);
}

/** Seconds from opening the file until a search has been answered with a drawn chart. */
async function timeOpening(browser, file) {
  const page = await browser.newPage({ offline: true });
  const start = performance.now();
  await page.goto(pathToFileURL(file).href);
  await page.getByRole("searchbox").fill("token=0/dim=256");
  await page.locator(".card svg").first().waitFor();
  const seconds = (performance.now() - start) / 1000;
  await page.close();
  return seconds;
}

const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = paths.find((path) => existsSync(path));
if (!executablePath) throw new Error("Put chromium on PATH.");

const [store, file] = [join(scratch, "store"), join(scratch, "index.html")];
timeNode([CLI, "import", dataJs(), "--store", store]);
const writes = times(ROUNDS, () => timeNode([CLI, "report", "--store", store, "--out", file]));
const browser = await chromium.launch({ executablePath });
const openings = [];
for (let round = 0; round < ROUNDS; round++) openings.push(await timeOpening(browser, file));
await browser.close();

const benchmark = `dashboard of ${SERIES} series, ${RUNS} runs`;
const figure = (metric, unit, samples) => ({ benchmark, metric, unit, better: "lower", samples });
report([
  figure("size", "B", [statSync(file).size]),
  figure(
    "time to write",
    "s",
    writes.map(({ seconds }) => seconds),
  ),
  figure(
    "CPU time to write",
    "s",
    writes.map(({ cpu }) => cpu),
  ),
  figure("time until usable", "s", openings),
]);
