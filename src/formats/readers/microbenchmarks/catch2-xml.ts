// Catch2's XML reporter, with the names that its console reporter gives.

import { SaxesParser } from "saxes";
import type { Figure } from "../../figure.js";
import { asNumber } from "../../input/json.js";
import type { Results } from "../../results.js";
import { catch2Occurrences } from "./catch2-names.js";

const SCOPES = ["TestCase", "Section"];

export function readXml(xml: string, results: Results): void {
  // A file may hold several runs, and whatever else was printed between their elements.
  const parser = new SaxesParser({ fragment: true, xmlns: false });
  const path: string[] = [];
  let number = catch2Occurrences();
  let binary: string | undefined;
  let running: Figure | undefined;
  let open = false;
  let failureRecorded = false;
  const failedCases: string[] = [];

  function finish(failure = "it started, and printed no result"): void {
    if (!running) return;
    const failed = typeof running.value !== "number";
    results.add(failed ? { ...running, failure } : running);
    failureRecorded ||= failed;
    running = undefined;
  }

  function noteCut(): void {
    finish();
    if (open) results.sign = "stops before Catch2's totals";
  }

  parser.on("error", () => {});
  parser.on("opentag", ({ name: tag, attributes }) => {
    const { name = "", value, message, success } = attributes;
    if (tag === "Catch2TestRun" || tag === "Catch") {
      noteCut();
      [number, binary, open, path.length] = [catch2Occurrences(), name, true, 0];
    } else if (tag === "TestCase") {
      path.splice(0, path.length, name);
      failureRecorded = false;
    } else if (tag === "Section") path.push(name);
    else if (tag === "BenchmarkResults") {
      finish();
      const title = path.join("/");
      const origin = { binary, occurrence: number(title, name) };
      running = { name, params: { case: title }, origin, unit: "ns" };
    } else if (tag === "mean" && running) running.value = asNumber(value);
    else if (tag === "Skip" || message?.includes("SKIP()")) running = undefined;
    else if (tag === "failed") finish(`Benchmark failed (${message})`);
    else if (tag === "OverallResult") {
      finish("it crashed, or an assertion in it failed");
      if (success === "false" && !failureRecorded) failedCases.push(path[0] ?? "test case");
    } else if (tag === "OverallResults" && path.length === 0) open = false;
  });
  parser.on("closetag", ({ name: tag }) => {
    if (tag === "BenchmarkResults") finish();
    else if (SCOPES.includes(tag)) path.pop();
    else if (tag === "Catch2TestRun" || tag === "Catch") open = false;
  });
  // The parser is not closed, since that would close the elements of a file that was cut.
  parser.write(xml.replace(/<\?xml[^>]{0,100}>/g, ""));
  noteCut();
  if (results.isEmpty) return;
  for (const name of failedCases) results.add({ name, unit: "ns", failure: "an assertion of this test case failed" });
}
