// judge.mjs [SERIES...]: the library's `compare` against 100 runs, once it is warm.

import { compare } from "../dist/index.js";
import { report, times } from "./measure.mjs";

let seed = 1;
function jitter(size) {
  seed = (seed * 48271) % 2147483647;
  return 1 + (size * seed) / 2147483647;
}

function measure(series) {
  const names = times(series, (at) => `kernel ${at}`);
  const [now, ...baseline] = times(101, () => {
    const runner = jitter(0.1);
    const figure = (benchmark) => ({
      benchmark,
      metric: "time",
      unit: "s",
      better: "lower",
      value: runner * jitter(0.04),
    });
    return { measurements: names.map(figure) };
  });
  const samples = times(series > 1000 ? 4 : 30, () => {
    const start = performance.now();
    compare({ baseline, current: [now] });
    return (performance.now() - start) / 1000;
  });
  return { benchmark: `judge ${series} series`, metric: "time", unit: "s", samples, warmup: 1 };
}

report((process.argv.length > 2 ? process.argv.slice(2).map(Number) : [50, 1000, 10_000]).map(measure));
