import type { RuleInfo } from "../../model/rule.ts";

export const MANIFEST_RULES: readonly RuleInfo[] = [
  {
    id: "source/stray-fragment",
    severity: "warning",
    title: "A manifest holds `object-templates-raw` beside its objects",
    explanation:
      "Such a document means something only to a generator. The file's objects are read without it.",
    fix: "List the file under a generator's manifests, or comment the document out.",
  },
  {
    id: "yaml/dialects-differ",
    severity: "warning",
    title: "kubectl and Kustomize read a value differently",
    explanation:
      "They disagree on unquoted `yes`, `no`, `on` and `off`, on dates, and on `<<` after other keys. The result depends on the tool that applies the file.",
    fix: "Quote text, write booleans as `true` or `false`, and put `<<` first in its map.",
  },
];
