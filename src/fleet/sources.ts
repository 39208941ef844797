import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { decodeText, openFiles, repositoryOf } from "../adapters/files.ts";
import { fileProblem } from "../core/files.ts";
import { errorAt, tidyFindings } from "../core/finding.ts";
import { startOf } from "../core/origin.ts";
import { combine, rendered, type Rendered } from "../core/rendered.ts";
import type { AccessModel } from "../domain/rbac/access/model.ts";
import { holdsAccess } from "../domain/rbac/access/recognise.ts";
import type { RenderContext, RenderOptions } from "./context.ts";
import { renderPath, renderYaml } from "./render.ts";

export interface SourceRequest extends RenderOptions {
  /** Files and folders, relative to `cwd`; `-` stands for `stdin`. None means `.`. */
  readonly paths?: readonly string[];
  readonly cwd: string;
  readonly env: RenderContext["env"];
  readonly stdin?: Uint8Array;
}

/** Renders each of the user's paths, within its own repository. A broken one does not stop the others. */
export async function renderSources(request: SourceRequest): Promise<Rendered> {
  const cwd = realpathSync.native(request.cwd);
  const parts: Rendered[] = [];
  const accessModels: AccessModel[] = [];
  for (const path of request.paths?.length ? request.paths : ["."])
    parts.push(await renderSource(path, cwd, request, accessModels));
  const hasAccess = accessModels.length > 0 || parts.some(holdsAccess);
  const { objects, findings, unknowns } = combine(
    hasAccess ? await (await import("./access.ts")).expandSources(parts, accessModels) : parts,
  );
  return { objects, findings: tidyFindings(findings), unknowns: tidyFindings(unknowns) };
}

async function renderSource(
  written: string,
  cwd: string,
  request: SourceRequest,
  accessModels: AccessModel[],
): Promise<Rendered> {
  const isStdin = written === "-";
  const path = isStdin ? cwd : resolve(cwd, written);
  const varFiles = (request.variables ?? []).flatMap((input) =>
    "file" in input ? [resolve(cwd, input.file)] : [],
  );
  const files = openFiles(repositoryOf(path, cwd), cwd, [path, ...varFiles]);
  const context = { files, cwd, env: request.env, options: request, accessModels };
  try {
    if (isStdin)
      return await renderYaml(decodeText("<stdin>", request.stdin ?? new Uint8Array()), cwd, context);
    return await renderPath(path, context);
  } catch (error) {
    return rendered({
      findings: [errorAt(startOf(isStdin ? "<stdin>" : files.display(path)), fileProblem(error))],
    });
  }
}
