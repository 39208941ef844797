import type { IgnoredFiles } from "../adapters/ignored-files.ts";
import type { Files } from "../core/files.ts";
import type { HiddenWords } from "../core/hidden-words.ts";
import type { Rendered } from "./rendered.ts";
import type { AccessModel } from "../apis/rbac/access-model.ts";

/** Values for Terraform, in the order given: a later one replaces an earlier one. */
export type VariableInput =
  /** `--var NAME=VALUE` */
  | { readonly name: string; readonly value: string }
  /** `--var-file FILE`, relative to the working directory. */
  | { readonly file: string };

/** The user's choices that affect how sources are read. */
export interface RenderOptions {
  readonly variables?: readonly VariableInput[];
  /** HCL expressions for the locals that a Terraform package leaves to its installer. */
  readonly locals?: Readonly<Record<string, string>>;
  /** Let Kustomize fetch remote bases. */
  readonly allowRemote?: boolean;
  /** Let Kustomize run Helm. */
  readonly enableHelm?: boolean;
  /** What a generator config gets when it names no placement at all. */
  readonly defaultPlacement?: "Placement" | "PlacementRule";
}

/** What one run knows to be secret. */
export interface Secrecy {
  readonly hidden: HiddenWords;
  readonly ignored: IgnoredFiles;
  /** The objects are printed as they are, and a mark would only keep hub templates from reading them. */
  readonly isForPrinting: boolean;
}

/** What every reader of a source is handed. */
export interface RenderContext {
  /** The source's repository, and the files named on the command line. */
  readonly files: Files;
  readonly cwd: string;
  /** Read for `TF_VAR_*`, and passed on to Kustomize. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly options: RenderOptions & {
    readonly memo?: RenderMemo;
    readonly onRoot?: () => void;
    readonly secrecy?: Secrecy;
  };
  /** Collects the access files inside generators, whose references are checked against the whole run. */
  readonly accessModels?: AccessModel[];
  /** Set when running as `PolicyGenerator`, which may reach whatever upstream's generator may. */
  readonly plugin?: {
    /** Not confined to the repository. Only for YAML and Kustomize, which upstream reads too. */
    readonly files: Files;
    /** Whether a kustomization may name files outside its own folder. */
    readonly unrestricted: boolean;
  };
}

type Render = (context: RenderContext) => Promise<Rendered>;

/** May answer for a root that was rendered before, and then adds to `inputs` what that rendering read. */
export type RenderMemo = (
  root: { readonly path: string; readonly kind: string; readonly inputs: Set<string> },
  context: RenderContext,
  render: Render,
) => Render;
