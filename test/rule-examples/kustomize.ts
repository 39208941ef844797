import { at, configMap, object, withFiles } from "../support/rule-examples.ts";

const kustomization = (text) => ({
  files: { "app/kustomization.yaml": `${text}\n`, "app/a.yaml": configMap("web/a") },
});
const beside = (text) => kustomization(`resources: [a.yaml]\n${text}`);
const including = (entry) => kustomization(`resources:\n  - a.yaml\n  - ${entry}`);
const base = (text) => ({ "base/kustomization.yaml": text, "base/b.yaml": configMap("web/b") });
const built = (example) => ({ ...example, needs: ["kustomize"] });

/** Kustomizations that each include the next, as deep as the limit allows. */
const LEVELS = Object.fromEntries(
  Array.from({ length: 63 }, (_, i) => [`level${i}/kustomization.yaml`, `resources: [../level${i + 1}]\n`]),
);

export const EXAMPLES = {
  "kustomize/cycle": {
    ...withFiles(base("resources:\n  - b.yaml\n«  - ../app→»"), including("../base")),
    command: "check app",
  },
  "kustomize/failed": built(
    beside(
      "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: «b→a», namespace: web}}'}]",
    ),
  ),
  "kustomize/helm": beside("helmCharts: [«{name: shop}→»]"),
  "kustomize/invalid": beside("«comonents→components»: []"),
  "kustomize/limit": {
    files: {
      "level63/kustomization.yaml": "resources:\n  - a.yaml\n«  - ../base→»",
      "level63/a.yaml": configMap("web/a"),
      ...LEVELS,
      ...base("resources: [b.yaml]"),
    },
    command: "check level0",
  },
  "kustomize/no-kustomization": at(
    "../base",
    withFiles(
      { "«→base/kustomization.yaml»": "resources: [b.yaml]", "base/b.yaml": configMap("web/b") },
      including("../base"),
    ),
    "app/kustomization.yaml",
  ),
  "kustomize/not-installed": {
    ...beside("«namePrefix: new-→»"),
    at: "resources",
    prepare: ({ env }) => (env.PATH = ""),
  },
  "kustomize/outside-folder": withFiles(base("resources: [b.yaml]"), including("../base«/b.yaml→»")),
  "kustomize/plugin": built(
    withFiles(
      {
        "app/prefix.yaml": object(
          "«example.com/v1→builtin»",
          "PrefixTransformer",
          "new",
          "prefix: new-",
          "fieldSpecs: [{path: metadata/name}]",
        ),
      },
      beside("transformers: [prefix.yaml]"),
    ),
  ),
  "kustomize/remote": withFiles(base("resources: [b.yaml]"), including("«https://example.invalid→..»/base")),
};
