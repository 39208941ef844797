// Generator configs for the examples of rules.
import { configMap, OCM } from "./rule-examples.ts";

/** A config with one policy, `p`. Each part is lines of YAML without their indentation. */
export function generatorConfig({
  top = "",
  defaults = "",
  policy = "",
  name = "p",
  path = "m/a.yaml",
  entry = "",
  others = "",
} = {}) {
  const indented = (text: string, spaces: number) => text.replaceAll(/^/gm, " ".repeat(spaces));
  return `apiVersion: ${OCM}/v1
kind: PolicyGenerator
metadata: {name: config}
${top}
policyDefaults:
  namespace: policies
${indented(defaults, 2)}
policies:
  - name: ${name}
${indented(policy, 4)}
    manifests:
      - path: ${path}
${indented(entry, 8)}
${indented(others, 2)}
`;
}

export const generator = (parts = {}, manifest = configMap("web/a", "data: {size: small}")) => ({
  files: { "config.yaml": generatorConfig(parts), "m/a.yaml": manifest },
});

/** Patches a manifest. Each patch is one line. */
export const patching = (manifest: string | undefined, ...patches: string[]) =>
  generator({ entry: ["patches:", ...patches.map((patch) => `  - ${patch}`)].join("\n") }, manifest);

/** Patches a Widget, with this as the schema. */
export function withSchema(schema: string) {
  const entry = "openapi: {path: schema.json}\npatches: [{parts: [{name: new}]}]";
  const widget =
    "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, namespace: web}\nparts: [{name: old}]\n";
  return { files: { ...generator({ entry }, widget).files, "schema.json": schema } };
}

export const WIDGET_KIND =
  '"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}]';
