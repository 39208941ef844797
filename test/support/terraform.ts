import { join } from "node:path";
import { openFiles } from "../../src/adapters/files.ts";
import { cloudOf } from "../../src/apis/compute-firewall/cloud.ts";
import type { Finding } from "../../src/core/finding.ts";
import { contextOf } from "../../src/engine/context.ts";
import type { RenderOptions } from "../../src/model/context.ts";
import { renderTerraformFile, renderTerraformFolder } from "../../src/sources/terraform/render.ts";
import { folder } from "./folder.ts";

interface Options extends RenderOptions {
  env?: Record<string, string>;
  file?: string;
}

const brief = ({ file, line, message, hint }: Finding) => `${file}:${line} ${message} (${hint})`;

/** Renders a root module of the given files, or of one `main.tf`, in this process. */
export function terraform(
  given: string | Record<string, string>,
  { env = {}, file, ...options }: Options = {},
) {
  const cwd = folder(typeof given === "string" ? { "main.tf": given } : given);
  const context = contextOf({ sources: [], files: openFiles(cwd, cwd), cwd, env, options });
  const result = file ? renderTerraformFile(join(cwd, file), context) : renderTerraformFolder(cwd, context);
  return {
    cwd,
    sources: result.objects,
    objects: result.objects.map(({ object }) => object),
    findings: result.findings.map(brief),
    gaps: result.gaps.map(brief),
    unseen: [...result.gaps, ...(cloudOf(result)?.gaps ?? [])],
    rules: cloudOf(result)?.objects.map(({ object }) => object),
  };
}

/** A ConfigMap whose `data.v` is the JSON of an expression. */
export const showing = (expression: string, name = "result") => `
resource "kubernetes_config_map" "${name}" {
  metadata { name = "${name}" }
  data = { v = jsonencode(${expression}) }
}
`;
