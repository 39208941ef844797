// What npm runs before it packs the package or installs it from Git.
// No script may be named `build`: npm would then install from Git in a way that leaves a dangling link.
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { inProject, readProjectJson, ROOT } from "./project.mjs";

// Output goes to stderr, because `npm pack` prints the tarball's name on stdout.
const node = (...args) => execFileSync(process.execPath, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });

/**
 * For `npm install -g git+…`, npm prepares a temporary clone with an inner install that inherits
 * --global, and so links the global folder to that clone. The package would be unpacked through the
 * link and deleted with the clone (npm/cli#8440).
 */
function undoGlobalLink() {
  const {
    _PACOTE_NO_PREPARE_: fromGit,
    npm_config_global: global,
    npm_config_global_prefix: prefix,
  } = process.env;
  if (!fromGit || global !== "true" || !prefix) return;
  const lib = process.platform === "win32" ? "" : "lib";
  const folder = join(prefix, lib, "node_modules", readProjectJson("package.json").name);
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(folder) !== realpathSync(ROOT)) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

node("scripts/install.mjs");
node("scripts/bundle.mjs");
node(inProject("node_modules/typescript/bin/tsc"), "--project", "tsconfig.types.json");
undoGlobalLink();
