import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { pathWith } from "../../scripts/programs.mjs";
import { inProject } from "../../scripts/project.mjs";

/** Runs once before the tests in test/, whose workers inherit the PATH set here. */
export function setup() {
  if (existsSync(inProject("src/bin/fleetward.ts")))
    execFileSync(process.execPath, [inProject("scripts/bundle.mjs")], { stdio: "inherit" });
  process.env.PATH = pathWith();
}
