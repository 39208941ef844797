// Bundles the two commands into dist/.
import { build } from "esbuild";

await build({
  entryPoints: ["src/bin/fleetward.ts", "src/bin/policy-generator.ts"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20.19",
  banner: { js: "#!/usr/bin/env node" },
  external: ["decimal.js", "ip-address", "re2js", "semver"],
});
