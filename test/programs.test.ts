import { chmodSync, cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";

function project(files: Record<string, string>) {
  const cwd = folder(files);
  for (const part of ["scripts", "test/support"])
    cpSync(inProject(part), join(cwd, part), { recursive: true });
  symlinkSync(inProject("node_modules"), join(cwd, "node_modules"));
  return cwd;
}

test.for([
  { name: "is skipped with a line of advice", CI: undefined, status: 0 },
  { name: "fails under CI", CI: "true", status: 1 },
])("a group of tests without its program $name", ({ CI, status }) => {
  const cwd = project({
    "a.test.ts": `
      import { test } from "vitest";
      import { describeWith } from "./test/support/programs.ts";
      describeWith(["tofu"], "a comparison", () => test("runs", () => {}));`,
  });
  const vitest = [inProject("node_modules/vitest/vitest.mjs"), "run", "--no-cache"];
  const result = run(process.execPath, vitest, { cwd, env: { CI, PATH: join(cwd, "nothing") } });
  expect(result.status).toBe(status);
  expect(result.stderr).toContain("put tofu on PATH, or install micromamba, mamba or conda");
});

test("only the missing programs are installed, and only from conda-forge", () => {
  const cwd = project({ "bin/conda": '#!/bin/sh\necho "$@" >asked\n', "bin/kustomize": "" });
  for (const name of ["conda", "kustomize"]) chmodSync(join(cwd, "bin", name), 0o755);
  const script =
    'import("./scripts/programs.mjs").then((m) => console.log(m.pathWith(["kustomize", "etcd"])))';
  const { stdout } = run(process.execPath, ["--eval", script], { cwd, env: { PATH: join(cwd, "bin") } });
  expect(stdout).toBe(`${cwd}/.tools/programs/bin:${cwd}/bin\n`);
  expect(readFileSync(join(cwd, "asked"), "utf8")).toBe(
    `create --yes --quiet --prefix ${cwd}/.tools/programs --override-channels --channel conda-forge etcd\n`,
  );
});
