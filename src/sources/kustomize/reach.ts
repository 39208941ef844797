import { resolve } from "node:path";
import { FileError, fileProblem, type Files } from "../../core/files.ts";
import { errorAt, warningAt, type Finding, type Problem } from "../../core/finding.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { Rendered } from "../../model/rendered.ts";
import type { RenderContext } from "../../model/context.ts";
import { isRemote } from "./kustomization.ts";

/** Decides what one build may reach, and keeps what goes wrong on the way. */
export class Reach {
  readonly context: RenderContext;
  readonly files: Files;
  readonly findings: Finding[] = [];
  readonly unknowns: Finding[] = [];

  constructor(context: RenderContext) {
    this.context = context;
    this.files = context.plugin?.files ?? context.files;
  }

  /** Keeps the findings of a part, and gives its objects. */
  take({ objects, findings, unknowns }: Rendered): readonly Sourced[] {
    for (const finding of findings) this.findings.push(finding);
    for (const unknown of unknowns) this.unknowns.push(unknown);
    return objects;
  }

  unknown(origin: Origin, problem: Problem): void {
    this.unknowns.push(warningAt(origin([]), problem));
  }

  /** Reports a caught `FileError` at the line that asked for the file. */
  refuse(origin: Origin, error: unknown): undefined {
    this.findings.push(errorAt(origin([]), fileProblem(error)));
    return undefined;
  }

  /** Whether an entry is local, or remote and allowed, or remote and now reported as not fetched. */
  locate({ object: entry, origin }: Sourced<string>): "local" | "remote" | "withheld" {
    if (!isRemote(entry)) return "local";
    if (this.context.options.allowRemote) return "remote";
    this.unknown(origin, {
      rule: "kustomize/remote",
      // The address is left out, since it may carry a token.
      message: "this remote source was not fetched",
      hint: "pass --allow-remote, or keep a copy in the repository",
    });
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
