import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { withSides } from "../src/engine/diff/sides.ts";
import { diff } from "../src/index.ts";
import { diffMarkdown } from "../src/report/diff/markdown.ts";
import { diffText } from "../src/report/diff/text.ts";
import { fleetward, run } from "./support/commands.ts";
import { binding, diffFiles, documents, summary } from "./support/diff.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const MANUAL = readFileSync(inProject("docs/diff.md"), "utf8");
const viewers = (...groups) => documents(binding("viewers", "view", groups));
const FILES = { "rbac/viewers.yaml": viewers("a"), "README.md": "one\n" };

function repository(files: Record<string, string> = FILES) {
  const cwd = folder(files);
  const git = (...args) => {
    const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap(
      (each) => ["-c", each],
    );
    const { status, stdout, stderr } = run("git", [...settings, ...args], { cwd });
    if (status !== 0) throw new Error(stderr);
    return stdout.trim();
  };
  const write = (file, text) => {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  };
  const commit = (...flags) => [git("add", "--all", ...flags), git("commit", "--message=change")];
  git("init", "--initial-branch=main");
  commit();
  return { cwd, git, write, commit };
}

describeWith(["git"], "diff of revisions", () => {
  test("compares with the merge base, unless told not to", async () => {
    const { cwd, git, write, commit } = repository();
    git("branch", "topic");
    write("rbac/viewers.yaml", viewers("a", "later"));
    commit();
    git("switch", "topic");
    write("rbac/viewers.yaml", viewers("a", "b"));
    write("README.md", "two\n");
    const result = await diff({ cwd, base: "main" });
    expect(result).toMatchObject({ base: { commit: git("rev-parse", "topic") }, unreadFiles: ["README.md"] });
    expect(result.changes).toMatchObject([{ subject: "Group/b", file: "rbac/viewers.yaml", line: 11 }]);
    expect(summary(await diff({ cwd, base: "main", head: "topic" }))).toEqual([]);
    expect(summary(await diff({ cwd, base: "main", head: "topic", mergeBase: false }))).toEqual([
      "access lost Group/later",
    ]);
    expect((await diff({ cwd: join(cwd, "rbac"), base: "main" })).changes).toMatchObject([
      { file: "viewers.yaml" },
    ]);
  });

  test("takes nothing that a sparse checkout leaves out for deleted", async () => {
    const { cwd, git } = repository({ ...FILES, "other/viewers.yaml": viewers("b") });
    git("sparse-checkout", "set", "rbac");
    await expect(diff({ cwd, base: "HEAD" })).rejects.toThrow(
      "sparse checkout leaves out other/viewers.yaml",
    );
    expect(summary(await diff({ cwd, base: "HEAD", paths: ["rbac"] }))).toEqual([]);
  });

  test("refuses a path that neither side has, and a branch without commits", async () => {
    const { cwd, git } = repository();
    await expect(diff({ cwd, base: "HEAD", paths: ["rbac", "rabc"] })).rejects.toThrow("rabc is in neither");
    git("switch", "--orphan", "fresh");
    await expect(diff({ cwd, base: "HEAD" })).rejects.toThrow("the current branch has no commit yet");
  });

  test("does not pass over an edit to the config of a folder below", async () => {
    const config = (env) => `clusters:\n  east: {env: ${env}}\n`;
    const { cwd, write } = repository({ ...FILES, "rbac/fleetward.yaml": config("lab") });
    write("rbac/fleetward.yaml", config("prod"));
    expect(summary(await diff({ cwd, base: "HEAD" }))).toEqual(["object unknown rbac/fleetward.yaml"]);
  });

  test("leaves the index alone, and runs no filter, textconv or hook", async () => {
    const { cwd, git, write } = repository({ ...FILES, ".gitattributes": "*.yaml filter=mark diff=mark\n" });
    const [mark, script] = [join(cwd, ".git/ran"), ".git/hooks/post-index-change"];
    write(script, `#!/bin/sh\ntouch ${mark}\n`);
    chmodSync(join(cwd, script), 0o755);
    for (const key of ["filter.mark.smudge", "filter.mark.clean", "diff.mark.textconv", "core.fsmonitor"])
      git("config", key, join(cwd, script));
    write("rbac/viewers.yaml", viewers("b"));
    const index = readFileSync(join(cwd, ".git/index"));
    expect(summary(await diff({ cwd, base: "HEAD" }))).toHaveLength(2);
    expect([existsSync(mark), readFileSync(join(cwd, ".git/index"))]).toEqual([false, index]);
    git("add", "--all");
    expect(existsSync(mark)).toBe(true);
  });

  test.for([
    ["--output=written", /neither a folder nor a revision/],
    ["main..HEAD", /two arguments/],
    ["HEAD\nHEAD", /neither a folder nor a revision/],
    ["rbac", /both a folder and a revision/],
  ])("refuses the name %j", async ([base, message]) => {
    const { cwd, git } = repository();
    git("branch", "rbac");
    await expect(diff({ cwd, base })).rejects.toThrow(message);
    expect(git("status", "--porcelain")).toBe("");
  });

  test("says how to deepen a shallow clone", async () => {
    const { cwd, git, write, commit } = repository();
    write("README.md", "two\n");
    commit();
    const clone = folder();
    git("clone", "--depth=1", `file://${cwd}`, clone);
    await expect(diff({ cwd: clone, base: "HEAD~1" })).rejects.toThrow("git fetch --unshallow");
  });

  test("follows a link inside the repository, and none that leaves it", async () => {
    const { cwd, commit } = repository({
      "kustomization.yaml": "resources: []\n",
      "kept.txt": viewers("inside"),
    });
    symlinkSync("kept.txt", join(cwd, "in.yaml"));
    symlinkSync(
      join(folder({ "a.yaml": documents(binding("out", "view", ["outside"])) }), "a.yaml"),
      join(cwd, "out.yaml"),
    );
    writeFileSync(join(cwd, "kustomization.yaml"), "resources: [in.yaml, out.yaml]\n");
    commit();
    expect(summary(await diff({ cwd, base: "HEAD~1", head: "HEAD" }))).toEqual([
      "access gained Group/inside",
      "object unknown .",
    ]);
  });

  test("reads a tracked file that is ignored, and gives both sides an untracked one", async () => {
    const { cwd, write, commit } = repository({
      ".gitignore": "local*\n",
      "app/kustomization.yaml": "resources: [local.yaml]\n",
    });
    write("local-forced.yaml", viewers("forced"));
    commit("--force");
    expect(summary(await diff({ cwd, base: "HEAD~1", head: "HEAD" }))).toEqual([
      "access gained Group/forced",
    ]);
    write("app/local.yaml", viewers("mine"));
    expect(summary(await diff({ cwd, base: "HEAD" }))).toEqual([]);
  });

  test("takes a path that the base lacks for a new source", async () => {
    const { cwd, write } = repository();
    write("new/a.yaml", viewers("b"));
    expect(summary(await diff({ cwd, base: "HEAD", paths: ["new"] }))).toEqual(["access gained Group/b"]);
  });

  test("renders a root once while its inputs are the same", async () => {
    const { cwd, write } = repository({ ...FILES, "same/a.yaml": viewers("c") });
    write("rbac/viewers.yaml", viewers("b"));
    const shared = await withSides({ cwd, env: process.env, base: "HEAD" }, async ({ base, head }) =>
      head.fleet.roots.map(({ path, objects }, i) => [path, objects[0] === base.fleet.roots[i].objects[0]]),
    );
    expect(shared).toEqual([
      ["rbac", false],
      ["same", true],
    ]);
  });

  test("gives the output that the manual shows for the example's change", async () => {
    const { cwd, git, commit } = repository();
    cpSync(inProject("examples"), join(cwd, "examples"), { recursive: true });
    commit();
    git("apply", "examples/fleet-change.patch");
    const [, shown] = /-f examples\/fleet\n([^]*?)…/.exec(MANUAL);
    const result = await diff({ cwd, base: "HEAD", paths: ["examples/fleet"] });
    expect(diffText(result, { color: false, explain: false })).toContain(shown);
  });

  test("exits 0 unless a flag says otherwise, and 2 when it cannot run", () => {
    const { cwd, write } = repository();
    expect(fleetward(["diff", "HEAD", "--exit-code"], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^No change in meaning\n/),
    });
    write("rbac/viewers.yaml", viewers("a", "b"));
    const lines = [[], ["--exit-code"], ["--fail-on", "medium"], ["--fail-on", "high"], ["-f", "absent"]];
    expect(lines.map((flags) => fleetward(["diff", "HEAD", ...flags], { cwd }).status)).toEqual([
      0, 1, 1, 0, 2,
    ]);
  }, 60_000);
});

test("a comment fits GitHub's limit, says what it leaves out, and keeps names as text", async () => {
  const names = Array.from({ length: 150 }, (_, i) => `</details>@team\`\`\`\n# ${i}`);
  const comment = diffMarkdown(await diffFiles(FILES, { ...FILES, "rbac/viewers.yaml": viewers(...names) }));
  expect(comment).toMatch(/^<!-- fleetward diff -->\n[^]*more changes did not fit/);
  expect(comment.length).toBeLessThan(65_536);
  const prose = comment.replaceAll(/(`+)[^]*?\1(?!`)/g, "");
  expect(prose).not.toContain("@team");
});

describeWith(["actionlint"], "the manual's workflow", () => {
  test("passes actionlint", () => {
    const [, workflow] = /```yaml\n(name: fleetward diff[^]*?)```/.exec(MANUAL);
    const lint = (input) => run("actionlint", ["-"], { cwd: folder(), input });
    expect(lint(workflow)).toMatchObject({ status: 0, stdout: "" });
    expect(lint(workflow.replace("github.token", "github.tokn")).status).toBe(1);
  });
});
