import { pluginRequest } from "../../src/cli/policy-generator.ts";
import { generateFromFiles } from "../../src/engine/plugin.ts";
import { folder } from "./folder.ts";

export const configMap = (name: string, rest = "") =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;

export const CONFIG_HEAD =
  "apiVersion: policy.open-cluster-management.io/v1\nkind: PolicyGenerator\nmetadata: {name: test}\n";

/** Generates a config beside `a.yaml` and `b.yaml`, which each hold a ConfigMap. */
export async function generated(config: string, files: Record<string, string> = {}, defaultPlacement?) {
  const cwd = folder({ "config.yaml": config, "a.yaml": configMap("a"), "b.yaml": configMap("b"), ...files });
  const result = await generateFromFiles(
    ["config.yaml"],
    pluginRequest({ cwd, env: process.env }, defaultPlacement),
  );
  const objects = result.objects.map(({ object }) => object);
  const ofKind = (kind: string) => objects.filter((object) => object.kind === kind);
  return {
    ...result,
    ofKind,
    names: (kind: string) => ofKind(kind).map(({ metadata }) => metadata.name),
    templates: (policy = 0) => ofKind("Policy")[policy].spec["policy-templates"],
    problems: result.findings.map(({ severity, rule, file, line }) => `${severity} ${rule} ${file}:${line}`),
  };
}
