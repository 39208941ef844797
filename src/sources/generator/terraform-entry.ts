import { join } from "node:path";
import type { Files } from "../../core/files.ts";
import { warningAt } from "../../core/finding.ts";
import { startOf } from "../../core/origin.ts";
import { combine, isComplete, rendered, type Rendered } from "../../model/rendered.ts";
import type { RenderContext } from "../../model/context.ts";
import { renderTerraformFolder } from "../terraform/render.ts";

/**
 * A Terraform folder that a generator's `manifests[].path` names. Upstream reads only the YAML in such a
 * folder, so that stays the result when Terraform has nothing for a cluster (undefined here), and otherwise
 * no YAML file is dropped in silence.
 */
export function renderTerraformEntry(directory: string, context: RenderContext): Rendered | undefined {
  const { files } = context;
  const unread = new Set(
    files
      .list(directory)
      .filter((name) => /\.ya?ml$/.test(name))
      .map((name) => join(directory, name)),
  );
  const watched: Files = {
    ...files,
    read: (path) => (unread.delete(path), files.read(path)),
    readBytes: (path) => (unread.delete(path), files.readBytes(path)),
  };
  const hasYaml = unread.size > 0;
  const result = renderTerraformFolder(directory, { ...context, files: watched });
  if (hasYaml && result.objects.length === 0 && isComplete(result)) return undefined;
  const findings = [...unread].map((path) =>
    warningAt(startOf(files.display(path)), {
      rule: "terraform/unread-manifest",
      message: "this file is in no policy: its folder is read as Terraform, which does not use it",
      hint: "to send it, name it in a manifests entry of its own",
    }),
  );
  const dropped = (result.cloud?.objects ?? []).map(({ origin }) =>
    warningAt(origin([]), {
      rule: "firewall/not-analysed",
      message: "a policy cannot carry this firewall rule, so it is neither sent nor analysed",
      hint: "move it to a module of its own, or write it as a ComputeFirewall",
    }),
  );
  return combine([result, rendered({ findings: [...findings, ...dropped] })]);
}
