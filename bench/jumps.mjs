// jumps.mjs HISTORIES-FOLDER: how often `history` shows an unconfirmed regression, and how often no step follows.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { report, times } from "./measure.mjs";

const REPLAYED = 60;
const MARGIN = 2;

// The library finds jumps only in a store, and filling one for each run would take far longer than the search.
const entry = new URL("../src/judge/changes/moves.ts", import.meta.url).pathname;
const [bundle] = buildSync({ entryPoints: [entry], bundle: true, format: "esm", write: false }).outputFiles;
const { movesOf } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);

function regressionsAfter(length, series) {
  const commits = times(length, () => ({ commit: "any", date: "" }));
  const tracks = series.map(({ name, better, values }) => ({
    track: { benchmark: name, metric: "value", unit: "", better, values: values.slice(0, length) },
  }));
  return movesOf({ commits }, tracks).filter(({ change }) => change.verdict === "regressed");
}

const folder = process.argv[2];
if (!folder) throw new Error("Name the folder of histories.");
const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
const figures = files.flatMap((benchmark) => {
  const { runs, series } = JSON.parse(readFileSync(join(folder, benchmark), "utf8"));
  const steps = regressionsAfter(runs.length, series).filter(({ lasting }) => lasting);
  const lasted = (jump) =>
    steps.some(({ track, at }) => track.benchmark === jump.track.benchmark && Math.abs(at - jump.at) <= MARGIN);
  const shown = Array.from({ length: REPLAYED }, (_, back) =>
    regressionsAfter(runs.length - back, series).filter(({ change }) => change.unconfirmed),
  ).filter((jumps) => jumps.length > 0);
  const figure = (metric, some) => ({ benchmark, metric, unit: "", better: "lower", value: some.length / REPLAYED });
  return [
    figure("runs with a jump", shown),
    figure(
      "runs with a jump that did not last",
      shown.filter((jumps) => !jumps.some(lasted)),
    ),
  ];
});
report(figures);
