import { defineConfig } from "vitest/config";

// Tests against real servers, which .ci/tools installs.
export default defineConfig({
  test: {
    reporters: "dot",
    include: ["test/services/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    env: { AWS_EC2_METADATA_DISABLED: "true", AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" },
  },
});
