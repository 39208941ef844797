import { basename, dirname, join } from "node:path";
import { namesInIndex, OUTPUT_INDEX } from "../../adapters/output-folder.ts";
import { fileProblem, orNothing, type Files } from "../../core/files.ts";
import { errorAt, findingAt, type Finding } from "../../core/finding.ts";
import { startOf } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { Skip } from "../../model/source.ts";
import type { RenderScope } from "../context.ts";
import { folderSkip, isOfInterest } from "./file-types.ts";

export interface Walk {
  /** The files that may be sources, in path order. */
  readonly paths: string[];
  /** The reason for each path that is not read. */
  readonly skipped: Map<string, Skip>;
  readonly findings: Finding[];
}

const LINKS: Skip = {
  reason: "symbolic links to folders, to nothing or out of the repository",
  cause: "outside",
};
const OTHER_REPOSITORY: Skip = {
  reason: "other Git repositories: name the folder to read one",
  cause: "outside",
};
const DOWNLOADED: Skip = { reason: "downloaded dependencies", cause: "skipped" };
const FIXTURE: Skip = { reason: "test fixtures", cause: "skipped" };
const OUTPUT: Skip = { reason: "written by build --out", cause: "skipped" };

const FIXTURES = /^(testdata|(test[-_])?fixtures|__(tests|fixtures|mocks|snapshots)__)$/;
/** These may as well name an environment, so they count only beside or around a test runner's file. */
const MAYBE_FIXTURES = /^(tests?|e2e)$/;
const TEST_RUNNER =
  /^(suite|(kyverno|kuttl|chainsaw)-test)\.ya?ml$|^test_.*\.py$|[._](test|tftest|spec)\.(go|rego|hcl|[jt]s|py|rb|sh)$|\.bats$/;

/** Lists what Git sees below a folder, which must have its symbolic links resolved. */
export async function walk(top: string, { files, env, sources }: RenderScope): Promise<Walk> {
  const result: Walk = { paths: [], skipped: new Map(), findings: [] };
  const { ignoredPaths, isGitTop } = await import("../../adapters/git.ts");
  const listed = isGitTop(files.root) ? await ignoredPaths(files.root, env) : new Set<string>();
  if (!listed) result.findings.push(gitFailed(files));
  // Whoever names an ignored folder wants it read.
  const isNamedAnyway = [...(listed ?? [])].some((path) => isInside(path, top));
  const ignored = isNamedAnyway ? undefined : listed;

  const downloads = ["node_modules", ...sources.flatMap((row) => row.downloads ?? [])];

  function visitFolder(folder: string, inherited: Skip | undefined): void {
    const names = files.list(folder);
    if (folder !== top && names.includes(".git")) return void result.skipped.set(folder, OTHER_REPOSITORY);
    const written = folder === top ? new Set() : writtenIn(folder, names, files);
    const reason = inherited ?? folderSkip(names, sources);
    for (const name of names.filter((each) => each !== ".git")) {
      const path = join(folder, name);
      try {
        if (!ignored?.has(path)) visit(path, reason ?? (written.has(name) ? OUTPUT : undefined));
      } catch (error) {
        const problem = fileProblem(error);
        if (orNothing(() => files.kind(path)) === undefined) result.skipped.set(path, LINKS);
        else result.findings.push(errorAt(startOf(files.display(path)), problem));
      }
    }
  }

  function visit(path: string, reason: Skip | undefined): void {
    const kind = files.kind(path);
    if (kind === "directory") {
      // Git does not follow links either, and so no loop can form.
      if (files.realPath(path) !== path) result.skipped.set(path, LINKS);
      else if (downloads.includes(basename(path))) result.skipped.set(path, DOWNLOADED);
      else visitFolder(path, reason ?? (holdsFixtures(path, files) ? FIXTURE : undefined));
    } else if (isOfInterest(path, sources)) {
      const why = kind ? reason : LINKS;
      if (why) result.skipped.set(path, why);
      else result.paths.push(path);
    }
  }

  visitFolder(top, undefined);
  return result;
}

/** An output folder may hold hand-written files too. */
function writtenIn(folder: string, names: readonly string[], files: Files): Set<string> {
  if (!names.includes(OUTPUT_INDEX)) return new Set();
  return namesInIndex(orNothing(() => files.read(join(folder, OUTPUT_INDEX)).text) ?? "") ?? new Set();
}

function holdsFixtures(folder: string, files: Files): boolean {
  const name = basename(folder);
  if (!MAYBE_FIXTURES.test(name)) return FIXTURES.test(name);
  const names = files.list(folder);
  const below = names.flatMap((child) => orNothing(() => files.list(join(folder, child))) ?? []);
  return (
    files.list(dirname(folder)).includes("suite.yaml") ||
    [...names, ...below].some((each) => TEST_RUNNER.test(each))
  );
}

function gitFailed(files: Files): Finding {
  return findingAt("info", startOf(files.display(files.root)), {
    rule: "source/git-failed",
    message: "Git could not list the ignored files, so they are read too",
    hint: "install git, and check that `git status` works here",
  });
}
