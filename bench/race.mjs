// race.mjs FOLDER [TRIALS]: replays recorded noise through the race, clean and with one benchmark made slower.
// Each FOLDER/*.json is { series: [{ name, better, values }] }, with a value for each process of one unchanged build.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { report, scratch, times } from "./measure.mjs";

const SIZES = [5, 10, 20, 50];
const [folder, trials = 200] = process.argv.slice(2);

// Starting a process for each replayed run would take hours, so this drives the race itself.
const outfile = join(scratch, "race.mjs");
const contents = 'export { Race } from "./measure/race/race.ts"; export { judgeRace } from "./judge/race.ts";';
const resolveDir = fileURLToPath(new URL("../src", import.meta.url));
const banner = { js: "const require = process.getBuiltinModule;" };
buildSync({ stdin: { contents, resolveDir }, banner, bundle: true, platform: "node", format: "esm", outfile });
const { Race, judgeRace } = await import(pathToFileURL(outfile));

// The race's clock counts a second for each benchmark that ran, and its coin is seeded.
let [benchmarksRun, state] = [0, 1];
performance.now = () => 1000 * benchmarksRun;
Math.random = () => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
};
const below = (count) => Math.floor(Math.random() * count);
const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** One race with the default budget. Each run of either side takes the next recorded process. */
async function trial(series, slower = 0) {
  const [victim, start] = [`b${below(series.length)}`, benchmarksRun];
  let round = below(series[0].values.length);
  const runner = (factor) => ({
    catalogs: new Map(),
    async measure({ name }, { repeat = 1, filtered }) {
      if (repeat === 0) return { measurements: [] };
      round++;
      const measurements = series.flatMap(({ better, values }, at) => {
        const benchmark = `b${at}`;
        if (filtered && !Object.values(filtered.params).includes(benchmark)) return [];
        const value =
          values[round % values.length] ** (better === "lower" ? 1 : -1) * (benchmark === victim ? factor : 1);
        return { benchmark, metric: "time", unit: "s", better: "lower", value };
      });
      benchmarksRun += measurements.length;
      if (!filtered) this.catalogs.set(name, { format: "", measurements });
      return { measurements };
    },
  });
  const race = new Race({ base: runner(1), head: runner(1 + slower) }, { policy: {} });
  await race.start({ name: "s", suiteName: "s", params: {}, suite: { command: ["bench"], filter: ["{names}"] } });
  await race.finish();
  const { rows, outcome, race: summary } = judgeRace(race.pairs, {});
  return {
    red: outcome === "fail",
    warned: outcome === "warn",
    caught: rows.some(({ benchmark, verdict }) => benchmark === victim && verdict === "regressed"),
    cost: (benchmarksRun - start) / series.length,
    detectable: summary.detectable,
  };
}

const measurements = [];
for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
  const { series } = JSON.parse(readFileSync(join(folder, file), "utf8"));
  const replay = async (slower) => {
    const all = [];
    for (const _ of times(Number(trials), Number)) all.push(await trial(series, slower));
    return (field) => average(all.map((one) => Number(one[field])));
  };
  const add = (metric, value, better, unit = "%") =>
    measurements.push({ benchmark: basename(file, ".json"), metric, unit, better, value: unit ? 100 * value : value });
  const clean = await replay(0);
  add("false alarms", clean("red"), "lower");
  add("warnings", clean("warned"), "lower");
  add("cost in plain runs", clean("cost"), "lower", "");
  for (const size of SIZES) add(`catches +${size}%`, (await replay(size / 100))("caught"), "higher");
  add("says it can see", clean("detectable"), "lower");
  add("catches that", (await replay(clean("detectable")))("caught"), "higher");
}
report(measurements);
