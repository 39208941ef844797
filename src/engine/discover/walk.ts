import { basename, dirname, join } from "node:path";
import { OUTPUT_INDEX } from "../../adapters/output-folder.ts";
import { fileProblem, type Files } from "../../core/files.ts";
import { errorAt, findingAt, type Finding } from "../../core/finding.ts";
import { startOf } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { RenderContext } from "../../model/context.ts";
import { isOfInterest } from "./file-types.ts";
import { orNothing } from "./repository.ts";

export interface Walk {
  /** The files that may be sources, in path order. */
  readonly paths: string[];
  /** The reason for each path that is not read. */
  readonly skipped: Map<string, string>;
  /** Links to nothing whose names are of no interest, and so are not listed as skipped. */
  readonly brokenLinks: string[];
  readonly findings: Finding[];
}

const NEVER_ENTERED = ["node_modules", ".terraform", ".terragrunt-cache"];
const FIXTURES = /^(testdata|(test[-_])?fixtures|__(tests|fixtures|mocks|snapshots)__)$/;
/** These may as well name an environment, so they count only beside or around a test runner's file. */
const MAYBE_FIXTURES = /^(tests?|e2e)$/;
const TEST_RUNNER =
  /^(suite|(kyverno|kuttl|chainsaw)-test)\.ya?ml$|^test_.*\.py$|[._](test|tftest|spec)\.(go|rego|hcl|[jt]s|py|rb|sh)$|\.bats$/;

/** Lists what Git sees below a folder, which must have its symbolic links resolved. */
export async function walk(top: string, { files, env }: RenderContext): Promise<Walk> {
  const result: Walk = { paths: [], skipped: new Map(), brokenLinks: [], findings: [] };
  const { ignoredPaths, isGitTop } = await import("../../adapters/git.ts");
  const listed = isGitTop(files.root) ? await ignoredPaths(files.root, env) : new Set<string>();
  if (!listed) result.findings.push(gitFailed(files));
  // Whoever names an ignored folder wants it read.
  const isNamedAnyway = [...(listed ?? [])].some((path) => isInside(path, top));
  const ignored = isNamedAnyway ? undefined : listed;

  function visitFolder(folder: string, inherited: string | undefined): void {
    const names = files.list(folder);
    if (folder !== top && names.includes(".git"))
      return void result.skipped.set(folder, "other Git repositories: name the folder to read one");
    const reason = inherited ?? folderReason(names, folder === top);
    for (const name of names.filter((each) => each !== ".git")) {
      const path = join(folder, name);
      try {
        if (!ignored?.has(path)) visit(path, reason);
      } catch (error) {
        const problem = fileProblem(error);
        if (orNothing(() => files.kind(path)) === undefined) result.skipped.set(path, LINKS);
        else result.findings.push(errorAt(startOf(files.display(path)), problem));
      }
    }
  }

  function visit(path: string, reason: string | undefined): void {
    const kind = files.kind(path);
    if (kind === "directory") {
      // Git does not follow links either, and so no loop can form.
      if (files.realPath(path) !== path) result.skipped.set(path, LINKS);
      else if (NEVER_ENTERED.includes(basename(path))) result.skipped.set(path, "downloaded dependencies");
      else visitFolder(path, reason ?? (holdsFixtures(path, files) ? FIXTURE_FILES : undefined));
    } else if (isOfInterest(path)) {
      const why = kind ? reason : LINKS;
      if (why) result.skipped.set(path, why);
      else result.paths.push(path);
    } else if (!kind && !reason) result.brokenLinks.push(path);
  }

  visitFolder(top, undefined);
  return result;
}

export const LINKS = "symbolic links to folders, to nothing or out of the repository";
export const FIXTURE_FILES = "test fixtures";
export const CHARTS = "Helm charts";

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

function folderReason(names: readonly string[], isNamed: boolean): string | undefined {
  if (names.includes("Chart.yaml")) return CHARTS;
  return names.includes(OUTPUT_INDEX) && !isNamed ? "written by build --out" : undefined;
}

function gitFailed(files: Files): Finding {
  return findingAt("info", startOf(files.display(files.root)), {
    rule: "source/git-failed",
    message: "Git could not list the ignored files, so they are read too",
    hint: "install git, and check that `git status` works here",
  });
}
