import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { FEATURES } from "../src/cli/features.ts";
import { withSides } from "../src/engine/diff/sides.ts";
import { diff } from "../src/index.ts";
import { diffMarkdown } from "../src/report/diff/markdown.ts";
import { diffText } from "../src/report/diff/text.ts";
import { diffHtml } from "../src/report/html/diff.ts";
import { built, fleetward, run } from "./support/commands.ts";
import { binding, diffFiles, documents, summary } from "./support/diff.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const MANUAL = readFileSync(inProject("docs/diff.md"), "utf8");
const viewers = (...groups) => documents(binding("viewers", "view", groups));
const FILES = { "rbac/viewers.yaml": viewers("a"), "README.md": "one\n" };

function gitIn(cwd: string) {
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
  const clone = (...flags) => {
    const copy = folder();
    git("config", "uploadpack.allowFilter", "true");
    git("clone", ...flags, `file://${cwd}`, copy);
    return gitIn(copy);
  };
  const save = (files) => {
    for (const [file, text] of Object.entries(files)) write(file, text);
    commit();
    return git("rev-parse", "HEAD");
  };
  return { cwd, git, write, commit, clone, save };
}

function repository(files: Record<string, string> = FILES) {
  const made = gitIn(folder(files));
  made.git("init", "--initial-branch=main");
  made.commit();
  return made;
}

const GAIN = { "rbac/viewers.yaml": viewers("a", "b") };
const GAINED = ["access gained Group/b"];
const compared = async (cwd, base, head?, rest = {}) => summary(await diff({ cwd, base, head, ...rest }));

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
    git("commit", "--allow-empty", "--message=apart");
    expect(await compared(cwd, "main", "topic")).toEqual([]);
    expect(await compared(cwd, "main", "topic", { mergeBase: false })).toEqual(["access lost Group/later"]);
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
    const shared = await withSides(
      { cwd, env: process.env, features: FEATURES, base: "HEAD" },
      async ({ base, head }) =>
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

describeWith(["git"], "the two commits", () => {
  test("of a rollback are compared as they are, and every format says so", async () => {
    const { cwd, git, save } = repository({ ...FILES, ...GAIN });
    git("tag", "--annotate", "--message=first", "v1");
    const newer = save(FILES);
    const result = await diff({ cwd, base: "main", head: "v1" });
    expect(summary(result)).toEqual(GAINED);
    expect(result).toMatchObject({ base: { commit: newer }, head: { rollback: true } });
    const text = diffText(result, { color: false, explain: false });
    for (const report of [text, diffMarkdown(result), diffHtml(result)])
      expect(report).toContain("v1 is an ancestor of main, so the two are compared as they are");
    git("switch", "--detach", "v1");
    expect(await compared(cwd, "main")).toEqual([]);
  });

  test("may be the same, which is said", async () => {
    const result = await diff({ cwd: repository().cwd, base: "main", head: "HEAD" });
    expect(result.head.rollback).toBeUndefined();
    expect(diffMarkdown(result)).toMatch(/No change in meaning[^]*which is the same commit/);
  });

  test("may be unrelated only with --no-merge-base", async () => {
    const { cwd, git, save } = repository();
    git("switch", "--orphan", "fresh");
    save(GAIN);
    await expect(compared(cwd, "main", "fresh")).rejects.toThrow("no commit in common; add --no-merge-base");
    expect(await compared(cwd, "main", "fresh", { mergeBase: false })).toEqual(GAINED);
  });

  test("are read as stored, whatever replaces them here", async () => {
    const { cwd, git, save } = repository();
    const [first, second] = [git("rev-parse", "HEAD"), save(GAIN)];
    git("replace", `${second}:rbac/viewers.yaml`, `${first}:rbac/viewers.yaml`);
    expect(await compared(cwd, first, second)).toEqual(GAINED);
  });

  test("are found from a linked worktree, which is no part of the checkout around it", async () => {
    const { cwd, git } = repository();
    git("worktree", "add", "-b", "topic", "trees/topic");
    const linked = gitIn(join(cwd, "trees/topic"));
    linked.save(GAIN);
    expect(await compared(linked.cwd, "main")).toEqual(GAINED);
    expect(await diff({ cwd, base: "main" })).toMatchObject({ changes: [], unreadFiles: [] });
  });
});

describeWith(["git"], "a bare repository", () => {
  test("compares two revisions, from within or by GIT_DIR, and asks for the second", async () => {
    const origin = repository();
    origin.git("branch", "hooks");
    origin.save(GAIN);
    const { cwd } = origin.clone("--bare");
    const changes = [{ subject: "Group/b", file: "rbac/viewers.yaml" }];
    for (const from of [cwd, join(cwd, "refs")])
      expect(await diff({ cwd: from, base: "hooks", head: "main", paths: ["rbac"] })).toMatchObject({
        changes,
      });
    const named = fleetward(["diff", "hooks", "main", "-o", "json"], {
      cwd: folder(),
      env: { GIT_DIR: cwd },
    });
    expect(JSON.parse(named.stdout)).toMatchObject({ changes });
    await expect(compared(cwd, "main")).rejects.toThrow(
      "no working tree to compare main with; name a second",
    );
  });

  test.for([[["--bare"]], [[]]])(
    "lets a hook judge a push that is still in quarantine: clone %j",
    ([flags]) => {
      const { git, save, clone } = repository();
      git("branch", "live");
      const server = clone(...flags);
      server.git("update-ref", "refs/heads/live", "HEAD");
      const hook = join(server.git("rev-parse", "--absolute-git-dir"), "hooks/pre-receive");
      const command = `"${process.execPath}" "${built("fleetward")}" diff $old $new --no-merge-base --exit-code`;
      mkdirSync(dirname(hook), { recursive: true });
      writeFileSync(hook, `#!/bin/sh\nread old new ref\n${command}\n`, { mode: 0o755 });
      const harmless = save({ "README.md": "two\n" });
      git("push", server.cwd, "main:live");
      save(GAIN);
      expect(() => git("push", server.cwd, "main:live")).toThrow(/Group b gains[^]*by rbac\/viewers.yaml:11/);
      expect(server.git("rev-parse", "live")).toBe(harmless);
    },
  );

  test("cannot be faked by committed files", async () => {
    const { cwd, save } = repository();
    save({ ...GAIN, "rbac/HEAD": "ref: refs/heads/main\n", "rbac/objects/keep": "", "rbac/refs/keep": "" });
    expect(await compared(join(cwd, "rbac"), "HEAD~1", "HEAD")).toEqual(GAINED);
  });
});

describeWith(["git"], "a shallow clone", () => {
  const shallow = (origin, depth) => origin.clone(`--depth=${depth}`, "--no-single-branch").cwd;

  test("takes the parents that its commits name, as those of a pull request's merge", async () => {
    const origin = repository();
    origin.git("switch", "--create", "topic");
    origin.save(GAIN);
    origin.save({ "README.md": "two\n" });
    origin.git("switch", "main");
    origin.save({ "rbac/later.yaml": documents(binding("later", "view", ["later"])) });
    origin.git("switch", "--create", "merged");
    origin.git("merge", "--no-edit", "topic");
    const cwd = shallow(origin, 1);
    expect(await compared(cwd, "origin/main")).toEqual(GAINED);
    expect(await compared(cwd, "HEAD~1", "HEAD")).toEqual(GAINED);
    expect(await compared(cwd, "HEAD", "origin/main")).toEqual(["access lost Group/b"]);
    await expect(compared(cwd, "origin/main", "origin/topic")).rejects.toThrow("git fetch --unshallow");
    expect(await compared(shallow(origin, 2), "origin/main", "origin/topic")).toEqual(GAINED);
  });

  test("does not take an older commit for the merge base, as Git does", async () => {
    const origin = repository();
    origin.git("branch", "old");
    const fork = origin.save(GAIN);
    origin.git("switch", "--create", "long");
    for (const text of "123") origin.save({ "README.md": text });
    origin.git("switch", "--create", "topic", "old");
    origin.git("merge", "--no-ff", "--no-edit", "long");
    const cwd = shallow(origin, 2);
    expect(origin.git("merge-base", "main", "topic")).toBe(fork);
    expect(gitIn(cwd).git("merge-base", "origin/main", "HEAD")).toBe(origin.git("rev-parse", "old"));
    await expect(compared(cwd, "origin/main")).rejects.toThrow("does not prove where origin/main and HEAD");
  });
});

describeWith(["git"], "a partial clone", () => {
  const missing = ({ git }) => git("rev-list", "--objects", "--all", "--missing=print").match(/^\?/gm);

  test("does without the files that nothing reads, and fetches none", async () => {
    const origin = repository();
    origin.save({ "README.md": "two\n", "rbac/new.yaml": documents(binding("new", "view", ["b"])) });
    const clone = origin.clone("--filter=blob:none");
    for (const head of [undefined, "HEAD"]) {
      const result = await diff({ cwd: clone.cwd, base: "HEAD~1", head });
      expect([summary(result), result.unreadFiles]).toEqual([GAINED, ["README.md"]]);
    }
    expect(missing(clone)).toHaveLength(1);
  });

  test.for(["rbac/viewers.yaml", "maybe.json", "app/list.txt", "fleetward.yaml"])(
    "refuses without %s, until it is fetched as advised",
    async (file) => {
      const others = { "app/kustomization.yaml": "resources: [list.txt]\n", "app/list.txt": viewers("a") };
      const origin = repository({ ...others, [file]: "{}\n" });
      origin.save({ [file]: "{ }\n" });
      const { cwd, git } = origin.clone("--filter=blob:none");
      await expect(compared(cwd, "HEAD~1")).rejects.toThrow(`this clone lacks ${file} of HEAD~1`);
      git("fetch", "--refetch", "--no-filter");
      expect(await diff({ cwd, base: "HEAD~1" })).toMatchObject({ base: { name: "HEAD~1" } });
    },
  );

  test("needs a folder only where sources are looked for, or lead", async () => {
    const origin = repository({
      ...FILES,
      "far/a.yaml": viewers("x"),
      "app/kustomization.yaml": "resources: [../far/a.yaml]\n",
    });
    origin.save({ "far/a.yaml": viewers("y") });
    const { cwd, write } = origin.clone("--filter=tree:1");
    write("rbac/viewers.yaml", viewers("a", "b"));
    expect(await compared(cwd, "HEAD~1", undefined, { paths: ["rbac"] })).toEqual(GAINED);
    for (const path of [".", "far/a.yaml", "app"])
      await expect(compared(cwd, "HEAD~1", undefined, { paths: [path] })).rejects.toThrow(
        "lacks far of HEAD~1",
      );
    await expect(compared(origin.clone("--filter=tree:0").cwd, "HEAD~1")).rejects.toThrow(
      "lacks the files of",
    );
  });

  test("that is shallow too still proves the merge base", async () => {
    const origin = repository();
    origin.save({ "README.md": "two\n" });
    origin.git("switch", "--create", "topic");
    origin.save({ "rbac/new.yaml": documents(binding("new", "view", ["b"])) });
    const { cwd } = origin.clone("--filter=blob:none", "--depth=1", "--no-single-branch");
    expect(await compared(cwd, "origin/main")).toEqual(GAINED);
    await expect(compared(cwd, "HEAD~2")).rejects.toThrow("git fetch --unshallow");
  });
});

describeWith(["git"], "what a checkout leaves out", () => {
  test("is no change if it is the same, and is refused if it may be a new source", async () => {
    const { cwd, git, save } = repository({ ...FILES, "docs/same.md": "", "docs/edited.md": "one" });
    const before = save({ "docs/edited.md": "two" });
    save({ "other/new.yaml": viewers("b") });
    git("sparse-checkout", "set", "rbac");
    await expect(compared(cwd, before)).rejects.toThrow("sparse checkout leaves out other/new.yaml");
    git("switch", "--detach", before);
    expect(await diff({ cwd, base: "HEAD~1" })).toMatchObject({
      changes: [],
      unreadFiles: ["docs/edited.md"],
    });
  });

  test("is unknown if it is a submodule whose commit changes", async () => {
    const library = repository({ "viewers.yaml": viewers("a") });
    const origin = repository({
      "app/kustomization.yaml": "resources: [../lib/viewers.yaml]\n",
      "own/a.yaml": documents(binding("own", "view", ["c"])),
    });
    origin.git("-c", "protocol.file.allow=always", "submodule", "add", library.cwd, "lib");
    origin.commit();
    const inner = gitIn(join(origin.cwd, "lib"));
    inner.save({ "viewers.yaml": viewers("a", "b") });
    origin.commit();
    for (const head of [undefined, "HEAD"])
      expect(await compared(origin.cwd, "HEAD~1", head)).toEqual(GAINED);

    inner.git("switch", "--detach", "HEAD~1");
    const [fresh, bare] = [origin.clone().cwd, origin.clone("--bare").cwd];
    for (const [cwd, head] of [[origin.cwd], [fresh], [bare, "HEAD"]]) {
      const { changes } = await diff({ cwd, base: "HEAD~1", head });
      expect(changes.filter(({ subject }) => subject === "lib")).toMatchObject([
        { effect: "unknown", severity: "high" },
      ]);
    }
    expect(await compared(fresh, "HEAD")).toEqual([]);
    expect(await compared(fresh, "HEAD~1", undefined, { paths: ["own"] })).toEqual([]);
  });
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
