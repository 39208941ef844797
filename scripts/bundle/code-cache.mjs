import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { inProject } from "../project.mjs";

/** Runs dist/NAME.cjs once, and keeps the code that V8 compiled for it. */
export async function cacheCode(name, args) {
  const preload = ["--require", inProject("scripts/bundle/save-cache.cjs")];
  // V8 refuses a cache that was made under other flags.
  const env = { ...process.env, NODE_OPTIONS: undefined };
  const options = { cwd: inProject("scripts/bundle/warm-up"), env, timeout: 60_000 };
  try {
    await promisify(execFile)(
      process.execPath,
      [...preload, inProject("dist", `${name}.cjs`), ...args],
      options,
    );
  } catch (error) {
    // Not fatal: the tests that explain a broken command need the bundle.
    console.error(`The warm-up run of ${name} failed, so it will start more slowly.\n${error.stderr}`);
  }
}
