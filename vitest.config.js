import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    reporters: "dot",
    include: ["test/**/*.test.ts"],
    exclude: ["test/services/**"],
    testTimeout: 120_000,
    maxWorkers: "100%",
  },
});
