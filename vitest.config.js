import { readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

const WINDOWS = "test/measure/windows.test.ts";
const project = (name, test) => ({ extends: true, test: { name, ...test } });

/** The parser's source maps name files that it does not ship, and Vite would warn of each. */
const withoutSourceMaps = {
  name: "without-source-maps",
  enforce: "pre",
  load: (path) =>
    /@actions\/workflow-parser\/.*\.js$/.test(path) ? readFileSync(path, "utf8").replace(/^\/\/# .*/m, "") : null,
};

export default defineConfig({
  plugins: [withoutSourceMaps],
  test: {
    reporters: "dot",
    testTimeout: 120_000,
    maxWorkers: "100%",
    // Test files share their modules, since loading them again for each file takes a quarter of the time.
    isolate: false,
    // The S3 client would otherwise ask a cloud's metadata address for credentials.
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    // It imports JSON with no import attribute, which Node refuses.
    server: { deps: { inline: ["@actions/workflow-parser"] } },
    projects: [
      project("quick", { include: ["test/**/*.test.ts"], exclude: ["test/services/**", "**/*.slow.test.ts", WINDOWS] }),
      // It loads a library as if on Windows, which no other test may inherit.
      project("windows", { include: [WINDOWS], isolate: true }),
      // Simulations, whole CI workflows, real races, large inputs and network faults.
      project("slow", { include: ["test/**/*.slow.test.ts"] }),
      // Against real servers and programs, which .ci/tools installs. One at a time, since several time real benchmarks.
      project("services", {
        isolate: true,
        fileParallelism: false,
        include: ["test/services/**/*.test.ts"],
        hookTimeout: 60_000,
      }),
    ],
  },
});
