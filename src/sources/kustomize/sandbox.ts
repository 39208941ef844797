import { resolve } from "node:path";
import { isRemote } from "../../apis/kustomization/read.ts";
import { EVERYTHING, type Extent } from "../../core/extent.ts";
import { FileError, fileProblem, StandInError, type Files } from "../../core/files.ts";
import { errorAt, warningAt, type Finding } from "../../core/finding.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { Value } from "../../core/value.ts";
import type { RenderContext } from "../../model/context.ts";
import { gapAt, type Gap } from "../../model/gap.ts";
import type { Fact, Rendered } from "../../model/rendered.ts";

/** A part that adds objects to one layer, and depends on none of the others there. */
export interface Addition {
  readonly directory: string;
  /** All that is known of it, such as its address or its config. */
  readonly known: Value;
  /** The absolute files and folders that it reads. */
  readonly paths?: readonly string[];
}

/** Given for an entry that only adds objects to the layer in a folder. */
export interface Adding {
  readonly directory: string;
  readonly mayHide?: readonly Extent[];
}

/** Decides what one build may reach, and keeps what goes wrong on the way. */
export class BuildSandbox {
  readonly context: RenderContext;
  readonly files: Files;
  readonly findings: Finding[] = [];
  /** A gap that is no addition, such as a transformer, may change with any object of the build. */
  readonly gaps = new Map<Gap, Addition | undefined>();
  readonly facts: Fact[] = [];

  constructor(context: RenderContext) {
    this.context = context;
    this.files = context.plugin?.files ?? context.files;
  }

  /** Keeps the findings of a part that the layer in `directory` holds, and gives its objects. */
  take({ objects, findings, gaps, facts = [] }: Rendered, directory: string): readonly Sourced[] {
    for (const finding of findings) this.findings.push(finding);
    for (const { basis, ...gap } of gaps) this.gaps.set(gap, basis ? { directory, known: basis } : undefined);
    for (const fact of facts) this.facts.push(fact);
    return objects;
  }

  /** Reports a caught `FileError` at the line that asked for the file. */
  refuse(origin: Origin, error: unknown, adds?: Adding): undefined {
    if (!(error instanceof StandInError))
      return void this.findings.push(errorAt(origin([]), fileProblem(error)));
    const known = Buffer.from(error.bytes).toString("base64");
    const gap = gapAt(origin([]), error.problem, { cause: error.why, mayHide: adds?.mayHide ?? EVERYTHING });
    return void this.gaps.set(gap, adds && { directory: adds.directory, known });
  }

  /** Whether an entry is local, or remote and allowed, or remote and now reported as not fetched. */
  locate({ object: entry, origin }: Sourced<string>, adds?: Adding): "local" | "remote" | "withheld" {
    if (!isRemote(entry)) return "local";
    if (this.context.options.allowRemote) return "remote";
    const problem = {
      rule: "kustomize/remote",
      message: `this remote source was not fetched: ${shownAddress(entry)}`,
      hint: "pass --allow-remote, or keep a copy in the repository",
    };
    const gap = gapAt(origin([]), problem, {
      cause: "unfetched",
      closedBy: "--allow-remote",
      mayHide: adds?.mayHide ?? EVERYTHING,
    });
    this.gaps.set(gap, adds && { directory: adds.directory, known: entry });
    return "withheld";
  }

  /** The real path of a file that a kustomization names. Throws a `FileError`. */
  file(directory: string, { object: entry, origin }: Sourced<string>): string {
    const path = this.files.realPath(resolve(directory, entry));
    const { plugin } = this.context;
    if (isInside(directory, path) || plugin?.unrestricted) return path;
    const rule = "kustomize/outside-folder";
    const message = `${this.files.display(path)} is outside this kustomization's folder, which Kustomize refuses by default`;
    const hint = "move the file, or include its folder as a base, or";
    if (plugin)
      throw new FileError({ rule, message, hint: `${hint} set POLICY_GEN_DISABLE_LOAD_RESTRICTORS=true` });
    this.findings.push(
      warningAt(origin([]), {
        rule,
        message,
        hint: `${hint} build with --load-restrictor LoadRestrictionsNone`,
      }),
    );
    return path;
  }
}

/** Without a password or a query, either of which may be a token. So a baseline also outlasts a new `ref`. */
function shownAddress(address: string): string {
  const [head = ""] = address.replace(/\/\/.*@/s, "//").split(/[?#\s]/);
  return head.replace(/^git::/i, "").replace(/^[^/:@]+@/, "");
}
