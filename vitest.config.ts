import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    env: { METADATA_SERVER_DETECTION: "none" },
    // Generous, because many tests start real programs. No test measures time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
