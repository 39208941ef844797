import { resolve } from "node:path";
import type { Files } from "../core/files.ts";
import type { Finding } from "../core/finding.ts";
import type { WrittenDocument } from "../core/yaml/written.ts";
import type { Rendered } from "./rendered.ts";
import type { SourceSecrecy } from "./secrecy.ts";

/** Values for Terraform, in the order given: a later one replaces an earlier one. */
export type VariableInput =
  /** `--var NAME=VALUE` */
  | { readonly name: string; readonly value: string }
  /** `--var-file FILE`, relative to the working directory. */
  | { readonly file: string };

/** The absolute paths of the files among the inputs. */
export function variableFilesIn(variables: readonly VariableInput[], cwd: string): string[] {
  return variables.flatMap((input) => ("file" in input ? [resolve(cwd, input.file)] : []));
}

/** The user's choices that affect how sources are read. */
export interface RenderOptions {
  readonly variables?: readonly VariableInput[];
  /** HCL expressions for the locals that a Terraform package leaves to its installer. */
  readonly locals?: Readonly<Record<string, string>>;
  /** Set when the objects are judged, and neither printed nor sent. What a deployment chooses is then not assumed. */
  readonly isReview?: boolean;
  /** Let Kustomize fetch remote bases. */
  readonly allowRemote?: boolean;
  /** Let Kustomize run Helm. */
  readonly enableHelm?: boolean;
  /** What a generator config gets when it names no placement at all. */
  readonly defaultPlacement?: "Placement" | "PlacementRule";
}

/** What a source is asked to render. */
export interface RenderRequest {
  /** The id of a row. Without one, the path's name and text choose it. */
  readonly source?: string;
  /** An absolute file or folder. */
  readonly path: string;
  /** Given where the asker has read the source already. `path` is then the folder that its paths start from. */
  readonly document?: WrittenDocument;
  /** The folders being rendered around this one, outermost first. Absent for a root. */
  readonly trail?: readonly string[];
  /** Another view of the repository, made from the asker's own `files`. */
  readonly files?: Files;
}

/** The programs that a source may run. None runs code from the repository. */
export type Program = "kustomize" | "kubectl" | "helm";

export type ProgramOutput =
  | { readonly status: "succeeded"; readonly stdout: string }
  /** Paths in the message are those of the files given. */
  | { readonly status: "failed"; readonly message: string }
  | { readonly status: "stopped"; readonly limit: "seconds" | "bytes" }
  | { readonly status: "not-installed" };

/** A source's only way out. Each question is recorded with its answer, so a root's inputs are known. */
export interface RenderContext {
  /** The source's repository, and the files named on the command line. */
  readonly files: Files;
  readonly cwd: string;
  readonly options: RenderOptions;
  /** Set when the objects go to standard output alone, and are neither reviewed, stored nor sent. */
  readonly isPreview?: boolean;
  /** Absent where nothing is said about the objects. */
  readonly secrecy?: SourceSecrecy;
  /** Set when running as `PolicyGenerator`, which may reach whatever upstream's generator may. */
  readonly plugin?: {
    /** Not confined to the repository. Only for YAML and Kustomize, which upstream reads too. */
    readonly files: Files;
    /** Whether a kustomization may name files outside its own folder. */
    readonly unrestricted: boolean;
  };
  /** The environment variables whose names start so. */
  env(prefix: string): Readonly<Record<string, string>>;
  /** Has another source render something, whose inputs become ours. Throws a `FileError` if the path cannot be used. */
  render(request: RenderRequest): Promise<Rendered>;
  /** Lets every source finish parts that are applied together, as a run's roots are. */
  link<T extends Rendered>(parts: readonly T[]): Promise<Linked<T>>;
  /** Runs a program in a folder that holds only the given files, by relative path. */
  run(
    program: Program,
    args: readonly string[],
    files: ReadonlyMap<string, string | Uint8Array>,
  ): Promise<ProgramOutput>;
}

export interface Linked<T extends Rendered> {
  readonly parts: readonly T[];
  /** What is wrong if these parts are all that there is. */
  readonly findings: () => readonly Finding[];
}
