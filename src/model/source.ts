import type { Files } from "../core/files.ts";
import type { Linked, RenderContext, RenderOptions, RenderRequest } from "./context.ts";
import type { Comparer } from "./diff/comparison.ts";
import type { GapCause } from "./gap.ts";
import type { Rendered } from "./rendered.ts";
import type { Row } from "./row.ts";

/** A format in the registry. It says which files are its own, so that its code loads only when one appears. */
export interface SourceRow extends Row<Source> {
  /** What results call its roots, where that is not the id. */
  readonly rootKind?: string;
  /** The first rule that fits a file decides, in the order of the registry, with the guesses last. */
  readonly files: readonly FileRule[];
  /** Whether to offer it a file that is to be read although no rule names it for this source. It may decline. */
  mayRender?(text: string, name: string): boolean;
  /** For what its roots do besides giving objects. `diff` loads it when any root has read one of its files. */
  comparer?(): Promise<Comparer>;
  /** The names of folders that its tool downloads into. They are never entered. */
  readonly downloads?: readonly string[];
  /** The names of its files that can call a value sensitive. A name in a root that read one may be a secret. */
  readonly sensitiveFiles?: RegExp;
  /** Words of its own by which any file may hold a secret value. Reports quote no line of such a file. */
  readonly secretSigns?: RegExp;
  /** Whether reports may quote a file of one of its roots. Without an answer, they quote YAML alone. */
  mayQuote?(path: string, text: string, root: { location: string; files: Files }): boolean | undefined;
  /** What it takes from the environment for these roots. A run that takes less may not see all their objects. */
  inherits?(
    env: Readonly<Record<string, string | undefined>>,
    roots: readonly { inputs: ReadonlySet<string>; files: Files }[],
  ): InheritedChoices;
  /** Whether a pattern of its own may reach a path in a folder that it does not name. */
  mayMatch?(path: string): boolean;
  /** Set where a root is worth reviewing although it gives no object. */
  readonly givesOnlyFacts?: boolean;
  /** The reason to list a manifest under, where its roots may read one and yet make no object of it. */
  readonly onlyConsults?: Skip;
}

/** In the words that an inventory records. */
export interface InheritedChoices {
  /** The choices that give other objects. */
  readonly settings: readonly string[];
  /** The names of the values that are given. */
  readonly variables: readonly string[];
}

export interface FileRule {
  readonly name: RegExp;
  /** Must be cheap, and hold for a broken file too. */
  readonly text?: (text: string) => boolean;
  /**
   * - `folder`: its folder is rendered as a whole.
   * - `file`: it is rendered alone.
   * - `loose`: it is rendered alone, and makes one root with the loose files around it.
   * - `package`: its folder is searched, and the loose files below it make one root.
   */
  readonly is: "folder" | "file" | "loose" | "package" | Skip;
  /** A file that only a guess fits may prove to be no source, which is then no mistake. */
  readonly isGuess?: boolean;
}

/** Why a file is not read. */
export interface Skip {
  /** Results list files under it. */
  readonly reason: string;
  /** Set where such a file could hold objects that reach a cluster. */
  readonly cause?: GapCause;
  /** With a `cause`: what makes such a file a gap of its root, and how that is worded. */
  readonly gap?: SkipGap;
  /** All else in its folder is skipped with it. */
  readonly coversFolder?: boolean;
}

export interface SkipGap {
  /** `beside` is a folder that holds manifests, or that is deployed. */
  readonly where: "anywhere" | "beside" | "deployed";
  /** Follows the file's name: `is a template`. */
  readonly what: string;
  readonly hint: string;
}

/** For a file whose name fits a rule, and whose text fits none. */
export const NOT_KUBERNETES: Skip = { reason: "not Kubernetes" };

/** Files to objects. */
export interface Source {
  /** Undefined when the file proves to be of another format. Throws a `FileError` when the path cannot be used. */
  render?(
    request: RenderRequest,
    context: RenderContext,
  ): Promise<Rendered | undefined> | Rendered | undefined;
  /** The possible roots, given the files that its `folder` and `file` rules fit. By default each makes one. */
  find?(paths: readonly string[], search: Search): readonly Candidate[];
  /** Set where its roots include nothing. They are found last, when it is known which files others use. */
  readonly isLeaf?: boolean;
  /** Of the files in and below a root's folder, those that each give it the values of one environment. */
  environments?(folder: string, paths: readonly string[], context: RenderContext): Environments;
  /** Given the files that its `package` rules fit: their packages, and the repository as those change it. */
  open?(paths: readonly string[], files: Files): { packages: readonly Package[]; files: Files };
  /** What counts of a loose file, once it is rendered. Only the last row, which takes any file, is asked. */
  sift?(result: Rendered, file: LooseFile): Rendered | Skip;
  /** Finishes parts that need each other. It is called when a part holds a kind that the row `reads`, or its facts. */
  link?<T extends Rendered>(parts: readonly T[]): Promise<Linked<T>>;
}

export interface Environments {
  readonly files: readonly string[];
  /** Whether the root lacks a value that they give, and so is never deployed without one. */
  readonly needsOne: boolean;
}

export interface Search {
  readonly files: Files;
  readonly cwd: string;
  readonly options: RenderOptions;
  /** Whether a root that was found earlier uses this file. */
  isUsed(path: string): boolean;
  skip(path: string, why: Skip): void;
}

/** A file or folder that is a root unless another includes it. */
export interface Candidate {
  readonly path: string;
  /**
   * Real paths of files and folders, learnt without rendering. That keeps a base from being built on its own,
   * and a broken root's patches from passing for manifests.
   */
  readonly includes?: readonly string[];
  /** Set for what is never a root: why it is skipped, with all that it includes, when nothing includes it. */
  readonly whenUnused?: Skip;
  /** Whether a deployer that syncs this folder makes it a root, even if another includes it. */
  readonly isSyncable?: boolean;
  /** Whether it proves to be a part of another root, by what the renderings read. */
  isFragment?(own: Attempt, isReadByOthers: (path: string) => boolean): boolean;
}

/** A candidate's rendering, with the absolute paths that it asked about. */
export interface Attempt extends Rendered {
  readonly inputs: ReadonlySet<string>;
}

/** A folder whose loose files are one root, with what its own description gave. */
export interface Package extends Attempt {
  readonly folder: string;
}

export interface LooseFile {
  readonly text: string;
  /** Whether only a guess made it a source. */
  readonly isGuess: boolean;
  /** A package's own tool applies it. */
  readonly isPackaged: boolean;
  /** No package is above it, and its folder is no root, so that only kubectl would apply it. */
  readonly isPlain: boolean;
}

export function rootKindOf({ rootKind, id }: SourceRow): string {
  return rootKind ?? id;
}
