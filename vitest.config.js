import { defineConfig } from "vitest/config";

const WINDOWS = "test/measure/windows.test.ts";
const project = (name, test) => ({ extends: true, test: { name, ...test } });

export default defineConfig({
  test: {
    reporters: "dot",
    testTimeout: 120_000,
    maxWorkers: "100%",
    // Test files share their modules, since loading them again for each file takes a quarter of the time.
    isolate: false,
    // The S3 client would otherwise ask a cloud's metadata address for credentials.
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    projects: [
      project("quick", { include: ["test/**/*.test.ts"], exclude: ["test/services/**", "**/*.slow.test.ts", WINDOWS] }),
      // It loads a library as if on Windows, which no other test may inherit.
      project("windows", { include: [WINDOWS], isolate: true }),
      // Long simulations, large inputs and network faults.
      project("slow", { include: ["test/**/*.slow.test.ts"] }),
      // Against real servers and programs, which .ci/tools installs.
      project("services", { isolate: true, include: ["test/services/**/*.test.ts"], hookTimeout: 60_000 }),
    ],
  },
});
