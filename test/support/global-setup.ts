import { execFileSync } from "node:child_process";
import { pathWith } from "../../scripts/programs.mjs";
import { inProject } from "../../scripts/project.mjs";

/** Runs once before the tests in test/, whose workers inherit the PATH set here. */
export function setup() {
  execFileSync(process.execPath, [inProject("scripts/bundle.mjs")], { stdio: "inherit" });
  process.env.PATH = pathWith();
}
