import { expect, test } from "vitest";
import { MarkerSearch } from "../../src/formats/input/markers.js";
import { FORMATS } from "../../src/formats/registry.js";
import { figures, lines, readContent } from "../support/results.js";
import { iteration } from "../support/training.js";

test("every marker is found at every place, among narrow and wide characters, and no other is", () => {
  const markers = FORMATS.flatMap(({ log }) => log?.markers ?? []);
  const search = new MarkerSearch(markers);
  const filler = "~".repeat(20_000);
  for (const marker of markers) {
    for (const before of ["", "x", "█x", "xyz"]) {
      for (const text of [before + marker, `${before + marker}x`, before + marker.slice(0, -1)]) {
        const held = new Set(markers.filter((one) => text.includes(one)));
        // A long text is searched in another way.
        for (const whole of [text, filler + text, text + filler]) expect(search.foundIn(whole)).toEqual(held);
      }
    }
  }
});

test("events and line numbers are kept far into a noisy log", async () => {
  const noisy = (step: number) => ["[rank0]: loading ... done\r50%\r100%", iteration(step, 9000, 250)];
  const rows = Array.from({ length: 3000 }, (_, at) => noisy(at + 1)).flat();
  const memory = "[Rank 0] (after 3000 iterations) memory (MB) | allocated: 1.0 | max allocated: 2.0 |";
  const run = await readContent(lines(...rows, iteration(3001, 9000, Number.NaN), memory, "[after training is done]"));
  expect(figures(run)).toMatchObject({ "run: time": 0.25, "run: memory": 2 ** 20 });
  expect(run.measurements[0]?.samples).toHaveLength(3000);
  expect(run.measurements[0]?.unfinished).toBeUndefined();
  expect(run.warnings).toEqual([expect.stringContaining(":6001: this looks like a result")]);
  const crashed = await readContent(lines(...rows, "torch.OutOfMemoryError"));
  expect(crashed.measurements[0]?.failure).toBe("it ran out of memory (line 6,001)");
});

test("a second harness is found far into a training log", async () => {
  const steps = Array.from({ length: 3000 }, (_, at) => iteration(at + 1, 3000, 250));
  const run = await readContent(lines(...steps, "test parse ... bench: 120 ns/iter (+/- 3)"));
  expect(figures(run)).toMatchObject({ "run: time": 0.25, "parse: time": 120e-9 });
  expect(run.measurements.find(({ steps }) => steps)?.samples).toHaveLength(3000);
});
