// The resources of hashicorp/kubernetes that change some fields of an object which something else made.
import { extentOf } from "../../../core/extent.ts";
import { definedFields, type Path } from "../../../core/value.ts";
import { STRING } from "../../../languages/hcl/values/types.ts";
import { isMapping, type HclValue } from "../../../languages/hcl/values/value.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import { notRendered, type OpenGap } from "./outcome.ts";
import { argumentOf, partialSchema, type Instance, type ResourceType } from "./schema.ts";
import { onlyBlock } from "./typed/resources.ts";

const TEXT = { type: STRING };
const METADATA = { schema: partialSchema({ name: TEXT, namespace: TEXT }), single: true };

const EDIT = {
  reason: "changes an object that something else makes",
  fix: "make the change where the object is made, or accept the gap with --allow-partial",
  cause: "unsupported",
} as const;

const TEMPLATES = [
  ["spec", "template"],
  ["spec", "jobTemplate", "spec", "template"],
];
const CONTAINERS = [[], ...TEMPLATES].flatMap((pod) =>
  ["containers", "initContainers"].map((list) => [...pod, "spec", list, "*", "env"]),
);

export const EDITS: Readonly<Record<string, ResourceType>> = {
  kubernetes_labels: edit([["metadata", "labels"]]),
  kubernetes_annotations: edit([[], ...TEMPLATES].map((owner) => [...owner, "metadata", "annotations"])),
  kubernetes_env: edit(CONTAINERS),
  kubernetes_config_map_v1_data: edit([["data"]], "ConfigMap"),
  kubernetes_secret_v1_data: edit([["data"]], "Secret"),
  kubernetes_node_taint: edit([["spec", "taints"]], "Node"),
};

/** Without a kind, the resource names one in its arguments. */
function edit(paths: readonly Path[], kind?: string): ResourceType {
  const render = ({ address, at, values, basis }: Instance): Rendered => {
    const metadata = onlyBlock(values, "metadata");
    const [name, namespace] = ["name", "namespace"].map((key) => textIn(metadata, key));
    const target = definedFields({
      apiVersion: kind ? "v1" : textIn(values, "api_version"),
      kind: kind ?? textIn(values, "kind"),
      metadata: definedFields({ name, namespace }),
    });
    // On EKS this ConfigMap says who is an administrator, so no change to it is harmless.
    const mayGrant = kind === "ConfigMap" && (name ?? "aws-auth") === "aws-auth";
    const mayHide = mayGrant ? [extentOf(target)] : paths.map((path) => extentOf(target, path));
    const gap: OpenGap = { ...notRendered(address, EDIT, at), mayHide, settle: () => ({ basis: basis?.() }) };
    return rendered({ gaps: [gap] });
  };
  return { schema: partialSchema({ api_version: TEXT, kind: TEXT, metadata: METADATA }), render };
}

function textIn(values: HclValue, name: string): string | undefined {
  const value = isMapping(values) ? argumentOf(values, name) : values;
  return value.kind === "string" && !value.sensitive ? value.value : undefined;
}
