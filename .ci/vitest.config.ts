import { defineConfig } from "vitest/config";

// Tests that need ../shared, which `npm test` must do without. .ci/run bundles and sets PATH for them.
export default defineConfig({
  test: { include: [".ci/*.test.ts"], testTimeout: 180_000, hookTimeout: 180_000 },
});
