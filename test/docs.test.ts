import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../src/cli/commands.ts";
import { built, fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs", { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(page, "utf8");
const blocksOf = (page) =>
  [...textOf(page).matchAll(/^ *```\w*\n(.*?)^ *```/gms)].map(([, block]) => block.replaceAll("\\\n", ""));

const helps = new Map();
function helpOf(name) {
  if (!helps.has(name)) helps.set(name, fleetward([name, "--help"], { cwd: "." }).stdout);
  return helps.get(name);
}

test("docs/commands.md is current", async () => {
  const sections = Object.keys(COMMANDS).map((name) => `## ${name}\n\n\`\`\`text\n${helpOf(name)}\`\`\`\n`);
  const opening = `# Commands

This page is each command's \`--help\`; \`npm run schemas\` rewrites it.

Data goes to standard output, and progress and warnings to standard error. Colour is used only on a terminal, and never under \`NO_COLOR\`. Exit code 0 is fine, 1 means errors found, denied, noncompliant or invalid input, and 2 means that the command could not run. \`FLEETWARD_DEBUG=1\` adds a stack trace to the last kind.
`;
  await expect([opening, ...sections].join("\n")).toMatchFileSnapshot("../docs/commands.md");
});

test("every link leads to a page and heading, and the README lists every page", () => {
  const anchorsOf = (page) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !textOf("README.md").includes(`(${page})`))).toEqual([]);
});

test("every command shown exists, with every flag shown", () => {
  const lines = PAGES.flatMap(blocksOf).flatMap((block) => [
    ...block.matchAll(/^[ $]*fleetward ([a-z-]+)( [^|#\n]*|$)/gm),
  ]);
  expect(lines.length).toBeGreaterThan(40);
  const unknown = lines.flatMap(([line, name, rest]) => {
    const flags = rest.match(/(?<= )--?[a-zA-Z][\w-]*/g) ?? [];
    return name in COMMANDS && flags.every((flag) => new RegExp(` ${flag}[ ,\\n]`).test(helpOf(name)))
      ? []
      : [line];
  });
  expect(unknown).toEqual([]);
});

describeWith(["git"], "on a clone of the example", () => {
  function clone() {
    const cwd = folder();
    cpSync("examples", join(cwd, "examples"), { recursive: true });
    const identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
    expect(
      run("sh", ["-c", `git init -q && git add -A && git ${identity} commit -qm example`], { cwd }).status,
    ).toBe(0);
    return cwd;
  }

  function inShell(command, cwd) {
    const program = `fleetward() { "$0" '${built("fleetward")}' "$@"; }; ${command}`;
    return run("bash", ["-c", program, process.execPath], { cwd });
  }

  const sessions = PAGES.flatMap((page) =>
    blocksOf(page)
      .filter((block) => /^[ $]*fleetward .*examples\/fleet/m.test(block))
      .map((block) => ({ page, block })),
  );

  // Lines that need a cluster, or files of the reader's own, name no example and are not run.
  test.for(sessions)("the commands of $page run, and print what is shown", ({ block }) => {
    const cwd = clone();
    const isTranscript = block.startsWith("$ ");
    const steps = isTranscript
      ? block.split(/^\$ /m).slice(1)
      : block.match(/(?<=^ *)fleetward .*examples\/fleet.*/gm);
    for (const [command, ...shown] of steps.map((step) => step.trimEnd().split("\n"))) {
      const { status, stdout, stderr } = inShell(command, cwd);
      expect({ command, couldRun: status === 0 || (status === 1 && stdout !== ""), stderr }).toMatchObject({
        couldRun: true,
      });
      for (const part of shown.join("\n").split(/^…$/m)) expect(stdout).toContain(part.trim());
    }
  });

  // The others need a cluster. Their flags are checked above, since docs/commands.md holds every example.
  const OFFLINE = "check diff build can-i who-can reach crds init explain plugin completion".split(" ");
  test.for(["help", ...OFFLINE])("the examples of %s run", (name) => {
    const cwd = clone();
    const setUp =
      "git update-ref refs/remotes/origin/main HEAD; cp -R examples/fleet before; cp -R before after";
    run("sh", ["-c", name === "diff" ? setUp : "true"], { cwd });
    const help = name === "help" ? fleetward(["--help"], { cwd }).stdout : helpOf(name);
    const lines = help.split("\nExamples:\n")[1].match(/(?<=^  )[^#\n].*/gm);
    for (const command of lines) {
      const { status, stderr } = inShell(command, cwd);
      expect({ command, status, stderr }).toMatchObject({ status: 0 });
    }
  });

  test("the library's example runs", () => {
    const cwd = clone();
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(resolve("."), join(cwd, "node_modules/fleetward"));
    const { stdout } = run(process.execPath, ["--input-type=module"], {
      cwd,
      input: blocksOf("docs/library.md")[0],
    });
    expect(stdout).toMatch(/^[1-9]\d* 0 complete 0\n$/);
  });
});
