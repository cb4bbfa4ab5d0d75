// limits.mjs: how long `read` takes to refuse a log or JSON Lines that holds too many measurements or bytes.

import { rmSync } from "node:fs";
import { CLI, report, save, timeNode, times } from "./measure.mjs";

const TOO_MANY = 1_000_001;
const FILES = {
  "Go log": () => times(TOO_MANY, (n) => `BenchmarkPut${n}-4 \t1000\t ${100 + (n % 900)} ns/op\n`).join(""),
  "libtest log": () => times(TOO_MANY, (n) => `test put${n} ... bench: ${100 + (n % 900)} ns/iter (+/- 3)\n`).join(""),
  "JSON Lines": () => times(TOO_MANY, (n) => `{"name":"put${n}","unit":"ms","value":${1 + (n % 900)}}\n`).join(""),
  "JSON Lines of 300 MB": () => `{"name":"put","unit":"ms","value":1,"extra":"${"x".repeat(52)}"}\n`.repeat(3e6),
};

report(
  Object.entries(FILES).flatMap(([name, textOf]) => {
    const path = save("results", textOf());
    const runs = times(Number(process.argv[2] ?? 3), () => timeNode([CLI, "read", path], { status: 2 }));
    rmSync(path);
    const benchmark = `refuse ${name}`;
    return [
      { benchmark, metric: "time", unit: "s", samples: runs.map(({ seconds }) => seconds) },
      { benchmark, metric: "time.cpu", unit: "s", samples: runs.map(({ cpu }) => cpu), side: true },
    ];
  }),
);
