import { defineConfig } from "vitest/config";
import { embeddedForVitest } from "./scripts/bundle/embedded.mjs";

export default defineConfig({
  plugins: [embeddedForVitest],
  test: {
    env: { METADATA_SERVER_DETECTION: "none" },
    // Generous, because many tests start real programs. No test measures time.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // The default leaves one core idle, though the slowest tests mostly wait for a server.
    maxWorkers: "100%",
    // Two projects, so that running unit tests alone neither bundles nor installs anything.
    projects: [
      { extends: true, test: { name: "unit", include: ["src/**/*.test.ts"] } },
      {
        extends: true,
        test: { name: "system", include: ["test/**/*.test.ts"], globalSetup: "test/support/global-setup.ts" },
      },
    ],
  },
});
