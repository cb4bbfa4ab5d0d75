import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "../support/cli.js";

const FIXTURES = join(ROOT, "test/fixtures/formats");
export const fixtures = readdirSync(FIXTURES).flatMap((format) =>
  readdirSync(join(FIXTURES, format)).map((entry) => {
    const path = join(FIXTURES, format, entry);
    return { format, path, name: relative(FIXTURES, path) };
  }),
);
export const files = fixtures
  .filter(({ path }) => statSync(path).isFile())
  .map((file) => ({ ...file, text: readFileSync(file.path, "utf8") }));
