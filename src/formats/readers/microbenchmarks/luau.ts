import type { Format, LineReader } from "../../format.js";
import { parseNumber } from "../../input/numbers.js";
import type { Results } from "../../results.js";

/** Matches the text after the name's colon. With `--compare`, a verdict follows the virtual machine. */
const FIGURE = /^ *(\d[\d.]*)([a-z]+) \+\/- +\S+% on (\S.*?)(?: \([-+]?[\d.]+%, likely \w+\))?$/;
const FAILED = /^FAILED: +'(.+?)' on '(.+)'$/;
const MAX_COLUMNS = 500;

function start(results: Results): LineReader {
  const failures: { name: string; vm?: string }[] = [];
  return {
    line(raw, line) {
      const text = raw.slice(0, MAX_COLUMNS).trim();
      const [, failed, path] = FAILED.exec(text) ?? [];
      // A result names the virtual machine by its file, and a failure by its path.
      if (failed) failures.push({ name: failed, vm: path?.split(/[\\/]/).at(-1) });
      if (!text.startsWith("SUCCESS:")) return;
      // A name may hold a colon too.
      const colon = text.lastIndexOf(": ");
      const name = text.slice("SUCCESS:".length, colon).trim();
      const [, digits = "", unit = "", vm] = FIGURE.exec(text.slice(colon + 1)) ?? [];
      const value = parseNumber(digits);
      if (name !== "" && value !== undefined) results.add({ name, params: { vm }, unit, value });
      else if (/\d(?:ms| \+\/-)/.test(text)) results.unreadable(text, line);
    },
    end() {
      for (const { name, vm } of failures) {
        results.add({ name, params: { vm }, unit: "ms", failure: "the harness printed FAILED" });
      }
    },
  };
}

export const luau: Format = {
  name: "luau",
  aliases: ["benchmarkluau"],
  title: "Luau: the output of `bench.py`",
  gated: "time",
  log: { markers: ["% on "], start },
};
