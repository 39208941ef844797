// Installs the packages unless they are there already, so that one npm command works in a bare clone.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync } from "node:fs";
import { inProject, readProjectJson, ROOT } from "./project.mjs";

function isInstalled() {
  // A linked folder is shared with another checkout, and `npm ci` would empty it for both.
  if (lstatSync(inProject("node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  const { dependencies, devDependencies } = readProjectJson("package.json");
  const { packages } = readProjectJson("package-lock.json");
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    if (!existsSync(inProject(folder, "package.json"))) return false;
    return readProjectJson(folder, "package.json").version === packages[folder]?.version;
  });
}

if (!isInstalled()) {
  // The npm that runs this script hands down its own settings, such as --global and --dry-run.
  const settings = "--global=false --prefix=. --dry-run=false --include=dev";
  const command = `npm ci ${settings} --ignore-scripts --no-audit --no-fund`;
  const { status } = spawnSync(command, { cwd: ROOT, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
}
