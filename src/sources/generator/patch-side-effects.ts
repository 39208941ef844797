import { scalarText } from "../../core/patch/quoting.ts";
import { isMap, setKey, valueAt, withField, type Value, type ValueMap } from "../../core/value.ts";

const ANNOTATIONS = ["metadata", "annotations"] as const;
const LOCAL_CONFIG = "config.kubernetes.io/local-config";

/** Kustomize's own bookkeeping, which it strips from whatever it prints. */
const BOOKKEEPING = new Set([
  "config.k8s.io/id",
  "alpha.config.kubernetes.io/transformations",
  ...["origin", "path", "index"].map((name) => `config.kubernetes.io/${name}`),
  ...[
    "path",
    "index",
    "id",
    "seqindent",
    "previousKinds",
    "previousNames",
    "previousNamespaces",
    "prefixes",
    "suffixes",
    "refBy",
    "generatorBehavior",
    "needsHashSuffix",
    "allowNameChange",
    "allowKindChange",
  ].map((name) => `internal.config.kubernetes.io/${name}`),
]);

/**
 * What passing through Kustomize does to every object of a patched entry, even one that no patch names:
 * annotations become strings, and an object marked as local configuration is dropped.
 */
export function finished(object: ValueMap): ValueMap | undefined {
  const written = valueAt(object, ...ANNOTATIONS);
  if (written === undefined) return object;
  const annotations: Record<string, Value> = {};
  for (const [key, value] of Object.entries(isMap(written) ? written : {})) {
    if (BOOKKEEPING.has(key)) continue;
    setKey(annotations, key, typeof value === "object" && value !== null ? "" : scalarText(value));
  }
  if ((annotations[LOCAL_CONFIG] ?? "false") !== "false") return undefined;
  return withField(object, ANNOTATIONS, Object.keys(annotations).length > 0 ? annotations : undefined);
}
