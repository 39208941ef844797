import { statSync } from "node:fs";
import { runPolicyGenerator } from "../cli/policy-generator.ts";
import { tuneForShortRun } from "./engine.ts";
import { start } from "./start.ts";

/** About fifty policies. Below that, tuning takes longer than it saves. */
const LARGE_CONFIG_BYTES = 20_000;

function isLargeConfig(argument: string): boolean {
  try {
    return statSync(argument).size > LARGE_CONFIG_BYTES;
  } catch {
    // A flag, or a mistake that the command will report.
    return false;
  }
}

if (process.argv.slice(2).some(isLargeConfig)) tuneForShortRun();
start(runPolicyGenerator);
