import { basename, dirname, join } from "node:path";
import { OUTPUT_INDEX, parseOutputIndex } from "../../adapters/output-folder.ts";
import { sparsePaths } from "../../adapters/partial-checkout.ts";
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
  /** The commit that each submodule is meant to be at. */
  readonly submodules: ReadonlyMap<string, string>;
  readonly findings: Finding[];
}

export const LINKS: Skip = {
  reason: "symbolic links to folders, to nothing or out of the repository",
  cause: "outside",
  gap: {
    where: "beside",
    what: "is a symbolic link that is not followed",
    hint: "put what it leads to in its place",
  },
};
export const OTHER_REPOSITORY: Skip = {
  reason: "other Git repositories: name the folder to read one",
  cause: "outside",
  gap: {
    where: "beside",
    what: "is another Git repository",
    hint: "check it out, and name it as a PATH or a source of its own",
  },
};
export const FIXTURE: Skip = {
  reason: "test fixtures",
  cause: "skipped",
  gap: {
    where: "deployed",
    what: "passes for a test fixture",
    hint: "to send it, name its folder as a PATH or a source; otherwise move it, or name PATHs that leave it out",
  },
};
export const SPARSE: Skip = {
  reason: "outside the sparse checkout",
  cause: "outside",
  gap: {
    where: "deployed",
    what: "is not checked out",
    hint: "run `git sparse-checkout disable`, or name PATHs that leave it out",
  },
};
const DOWNLOADED: Skip = { reason: "downloaded dependencies", cause: "skipped" };
const OUTPUT: Skip = { reason: "written by build --out", cause: "skipped" };

const FIXTURES = /^(testdata|(test[-_])?fixtures|__(tests|fixtures|mocks|snapshots)__)$/;
/** These may as well name an environment, so they count only beside or around a test runner's file. */
const MAYBE_FIXTURES = /^(tests?|e2e)$/;
const TEST_RUNNER =
  /^(suite|(kyverno|kuttl|chainsaw)-test)\.ya?ml$|^test_.*\.py$|[._](test|tftest|spec)\.(go|rego|hcl|[jt]s|py|rb|sh)$|\.bats$/;

/** Lists what Git sees below a folder, which must have its symbolic links resolved. A deployed fixture is read. */
export async function walk(
  top: string,
  { files, env, sources }: RenderScope,
  isDeployed = (_folder: string): boolean => false,
): Promise<Walk> {
  const { ignoredPaths, isGitTop, submodulesOf } = await import("../../adapters/git.ts");
  const submodules = await submodulesOf(files.root, env);
  const result: Walk = { paths: [], skipped: new Map(), submodules, findings: [] };
  const listed = isGitTop(files.root) ? await ignoredPaths(files.root, env) : new Set<string>();
  if (!listed) result.findings.push(gitFailed(files));
  // Whoever names an ignored folder wants it read.
  const isNamedAnyway = [...(listed ?? [])].some((path) => isInside(path, top));
  const ignored = isNamedAnyway ? undefined : listed;

  const downloads = ["node_modules", ...sources.flatMap((row) => row.downloads ?? [])];

  /** One that is named is read, unless it is not checked out. */
  const isOtherRepository = (folder: string, names: readonly string[]): boolean =>
    (names.includes(".git") || submodules.has(folder)) && (folder !== top || names.length === 0);

  function visitFolder(folder: string, inherited: Skip | undefined): void {
    const names = files.list(folder);
    if (isOtherRepository(folder, names)) return void result.skipped.set(folder, OTHER_REPOSITORY);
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
      else visitFolder(path, reasonBelow(path, reason));
    } else if (isOfInterest(path, sources)) {
      const why = kind ? reason : LINKS;
      if (why) result.skipped.set(path, why);
      else result.paths.push(path);
    } else if (!kind && !reason && mayBeFolder(path)) result.skipped.set(path, LINKS);
  }

  function reasonBelow(folder: string, inherited: Skip | undefined): Skip | undefined {
    const reason = inherited ?? (holdsFixtures(folder, files) ? FIXTURE : undefined);
    return reason === FIXTURE && isDeployed(folder) ? undefined : reason;
  }

  visitFolder(top, undefined);
  for (const path of await sparsePaths(files.root, env))
    if (isInside(top, path) && isOfInterest(path, sources)) result.skipped.set(path, SPARSE);
  return result;
}

/** An output folder may hold hand-written files too. */
function writtenIn(folder: string, names: readonly string[], files: Files): Set<string> {
  if (!names.includes(OUTPUT_INDEX)) return new Set();
  const text = orNothing(() => files.read(join(folder, OUTPUT_INDEX)).text) ?? "";
  return new Set(parseOutputIndex(text)?.names);
}

/** Of a link that cannot be followed, only the name tells. */
export function mayBeFolder(link: string): boolean {
  return !basename(link).includes(".");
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
