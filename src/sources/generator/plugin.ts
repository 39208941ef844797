// The generator as upstream's binary behaves: paths start from the working directory, and every document is a config.
import type { Files } from "../../core/files.ts";
import { errorAt, warningAt } from "../../core/finding.ts";
import { startOf, type Origin } from "../../core/origin.ts";
import { readWrittenDocuments, type WrittenDocument } from "../../core/yaml/written.ts";
import type { RenderContext, RenderRequest } from "../../model/context.ts";
import { combine, type Rendered } from "../../model/rendered.ts";
import { realConfigOrigin } from "./real-config.ts";
import { renderGenerator } from "./render.ts";

/** `files` are those that the plugin may reach. */
export async function renderAsPlugin(
  { path, document }: RenderRequest,
  files: Files,
  context: RenderContext,
): Promise<Rendered> {
  const directory = context.cwd;
  // Kustomize passes a rewritten copy, whose name and lines would only mislead.
  const isCopy =
    document !== undefined || "KUSTOMIZE_PLUGIN_CONFIG_ROOT" in context.env("KUSTOMIZE_PLUGIN_CONFIG_ROOT");
  const { documents, findings } = document
    ? { documents: [document], findings: [] }
    : readWrittenDocuments(files.read(path));
  const parts: Partial<Rendered>[] = [
    {
      findings: findings.length > 0 ? findings : documentNotes(documents, () => startOf(files.display(path))),
    },
  ];
  for (const config of documents) {
    const origin = isCopy ? realConfigOrigin(config, directory, files) : config.origin;
    parts.push(await renderGenerator({ ...config, origin }, { directory, trail: [] }, context));
  }
  return combine(parts);
}

function documentNotes([first, second]: readonly WrittenDocument[], start: Origin): Rendered["findings"] {
  if (!first) {
    const hint = "give it policyDefaults.namespace and policies";
    return [errorAt(start([]), { rule: "generator/empty-config", message: "this config is empty", hint })];
  }
  if (!second) return [];
  const message = "this config is generated too; upstream's generator ignores all but a file's first";
  return [
    warningAt(second.origin([]), {
      rule: "generator/further-config",
      message,
      hint: "keep each config in its own file",
    }),
  ];
}
