import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { built, fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { configMap } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

const FILES = { "a.yaml": configMap("a"), "b.yaml": configMap("b") };
const ERASE = "\r\u001B[K";

test("progress shows only on a terminal, and is gone before the result", () => {
  const cwd = folder(FILES);
  const line = `'${process.execPath}' '${built("fleetward")}' check`;
  const { stdout } = run("script", ["-qec", line, "/dev/null"], {
    cwd,
    env: { TERM: "xterm", NO_COLOR: "1" },
  });
  const stages = stdout.split(ERASE);
  expect(stages.slice(0, -1)).toEqual(["", "Read 1 source", "Read 2 sources", "", "Checking"]);
  expect(stages.at(-1)).toMatch(/^Roots /);
  expect(fleetward(["check"], { cwd }).stderr).toBe("");
});

test("a full disk is named, and the run does not pass", () => {
  const args = ["-c", '"$0" "$1" build >/dev/full', process.execPath, built("fleetward")];
  expect(run("sh", args, { cwd: folder(FILES) })).toMatchObject({
    status: 2,
    stderr: "error: standard output cannot be written (ENOSPC)\n",
  });
});

async function outcomeOf(args, { cwd, env }) {
  const TMPDIR = folder();
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env, TMPDIR } });
  let stdout = "";
  child.stdout.on("data", (chunk) => (stdout += chunk));
  const [, signal] = await once(child, "close");
  return { signal, stdout, left: readdirSync(TMPDIR) };
}

const INTERRUPTED = { signal: "SIGINT", stdout: "", left: [] };

test("Ctrl-C while Kustomize runs leaves no temporary file", async () => {
  const cwd = folder({ ...FILES, "kustomization.yaml": "namePrefix: x-\nresources: [a.yaml]\n" });
  const bin = folder({ kustomize: "#!/bin/sh\nkill -INT $PPID\nexec sleep 60\n" });
  chmodSync(join(bin, "kustomize"), 0o755);
  const env = { PATH: bin + delimiter + process.env.PATH };
  expect(await outcomeOf([built("fleetward"), "build"], { cwd, env })).toEqual(INTERRUPTED);
});

describeWith(["git"], "in a repository", () => {
  test("Ctrl-C while diff is busy ends it, and leaves no temporary file", async () => {
    const cwd = folder(FILES);
    const commit =
      "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm a";
    run("sh", ["-c", `git init -q && git add -A && ${commit}`], { cwd });
    // Removing the revision's folder is the last thing that the busy process does.
    const preload = `const fs = require("node:fs"), { rmSync } = fs;
      fs.rmSync = (...args) => { fs.rmSync = rmSync; process.kill(process.pid, "SIGINT"); rmSync(...args); };`;
    const hook = join(folder({ "hook.cjs": preload }), "hook.cjs");
    const args = ["--require", hook, built("fleetward"), "diff", "HEAD"];
    expect(await outcomeOf(args, { cwd, env: {} })).toEqual(INTERRUPTED);
  });
});

test.for([
  ["build", "--out", ""],
  ["build", "--out="],
  ["check", ""],
  ["check", "--var-file", ""],
  ["plugin", "install", "--home", ""],
])("an unset variable in %s %s is refused, and nothing is written", (args) => {
  const cwd = folder(FILES);
  expect(fleetward(args, { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("empty") });
  expect(readdirSync(cwd)).toEqual(Object.keys(FILES));
});
