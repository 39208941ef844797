import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { built, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";

// Away from node_modules, a package that crept onto the start-up path cannot be found.
test.for([
  { command: "policy-generator", args: ["policy-generator.yaml"], prints: "kind: Policy\n" },
  { command: "fleetward", args: ["build"], prints: "kind: Policy\n" },
  { command: "fleetward", args: ["--help"], prints: "build" },
])("$command $args needs only the bundled packages", ({ command, args, prints }) => {
  const [installed, cwd] = [folder(), folder()];
  for (const part of ["dist", "package.json"])
    cpSync(inProject(part), join(installed, part), { recursive: true });
  cpSync(inProject("scripts/bundle/warm-up"), cwd, { recursive: true });
  const result = run(process.execPath, [join(installed, "dist", `${command}.cjs`), ...args], {
    cwd,
    env: { NODE_PATH: undefined },
  });
  expect(result).toEqual({ status: 0, stdout: expect.stringContaining(prints), stderr: "" });
});

test.for(["fleetward", "policy-generator"])("V8 accepts the code cache of %s", (command) => {
  const script = `process.argv.push("-", "--version"); require(${JSON.stringify(built(command))}).script.cachedDataRejected`;
  const { stdout } = run(process.execPath, ["--print", script], { env: { NODE_OPTIONS: undefined } });
  expect(stdout.split("\n")).toContain("false");
});
