// The commands and checks that areas build their benchmarks from.
import { inProject } from "../scripts/project.mjs";

const node = (script, args, options) => ({
  argv: [process.execPath, inProject(script), ...args],
  ...options,
});

export const fleetward = (args, options) => node("dist/fleetward.cjs", args, options);

export const policyGenerator = (args, options) => node("dist/policy-generator.cjs", args, options);

export const floor = (folder) => node("bench/floor.cjs", [folder]);

export const emptyNode = () => node("bench/empty.cjs", []);

/** A check that the output holds each text so many times: a fast run that skips work proves nothing. */
export const printing = (counts) => (stdout) => {
  for (const [text, wanted] of Object.entries(counts)) {
    const found = stdout.split(text).length - 1;
    if (found !== wanted)
      throw new Error(`the output has ${JSON.stringify(text)} ${found} times, not ${wanted}`);
  }
};
