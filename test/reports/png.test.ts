import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { pngOf } from "../../src/reports/png.js";
import { REPORTS } from "../../src/reports/registry.js";
import { pacegate } from "../support/cli.js";
import { times } from "../support/random.js";
import { lines } from "../support/results.js";
import { scratch } from "../support/scratch.js";

const table = (name: string, us: number) => lines("name,us", ...times(22, (at) => `${name}${at},${us}`));
const sizeOf = (png: Buffer) => [png.readUInt32BE(16), png.readUInt32BE(20)];
const chart = (height: number, body = "") =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 ${height}" font-family="DejaVu Sans">${body}</svg>`;

test("each report that has an SVG has a PNG", () => {
  for (const reports of Object.values(REPORTS)) expect(".png" in reports).toBe(".svg" in reports);
});

test("the PNG is the SVG at twice the size, and --all draws every change", () => {
  const folder = scratch({ "a.csv": table("encode", 100), "b.csv": table("encode", 101) });
  const run = pacegate(["compare", "a.csv", "b.csv", "--all", "--out", "c.png", "--out", "c.svg"], folder);
  expect([run.status, run.stderr]).toEqual([0, ""]);
  const svg = readFileSync(join(folder, "c.svg"), "utf8");
  expect(svg.match(/>\+1\.0%</g)).toHaveLength(22);
  const size = /viewBox="0 0 (\d+) (\d+)"/.exec(svg)?.slice(1);
  expect(sizeOf(readFileSync(join(folder, "c.png")))).toEqual(size?.map((side) => 2 * Number(side)));
});

test("text is drawn, and a character that the fonts lack is warned of", async () => {
  const warnings: string[] = [];
  const png = Buffer.from(await pngOf(chart(20, '<text y="15">W中</text>'), { warn: (text) => warnings.push(text) }));
  expect(inflateSync(png.subarray(png.indexOf("IDAT") + 4)).filter(Boolean).length).toBeGreaterThan(200);
  expect(warnings).toEqual([expect.stringMatching(/The PNG shows a box for 1 character.*--font/)]);
});

test("a tall chart is scaled to what browsers show, and one that could not be read is refused", async () => {
  expect(sizeOf(Buffer.from(await pngOf(chart(32_000), {})))).toEqual([40, 32_000]);
  await expect(pngOf(chart(50_000), {})).rejects.toThrow(/40 by 50,000 pixels.*Write \.html or \.svg/);
});

test.each(["png", "pdf"])("the built action says why it writes no %s", (extension) => {
  const cwd = scratch({ "a.csv": table("encode", 100) });
  cpSync("dist/action/pacegate.mjs", join(cwd, "pacegate.mjs"));
  const args = ["pacegate.mjs", "compare", "a.csv", "a.csv", "--out", `c.${extension}`];
  const run = spawnSync(process.execPath, args, { cwd, encoding: "utf8", env: {} });
  expect([run.status, run.stderr]).toEqual([2, expect.stringMatching(/lacks the packages that draw a/)]);
});
