import { isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue } from "../../../core/names.ts";
import { mapAt, type Path } from "../../../core/value.ts";
import { RBAC_GROUP } from "../../../core/well-known.ts";
import { isTemplated } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import type { JudgedObject } from "./judged.ts";

type Syntax = readonly [isValid: (text: string) => boolean, hint: string];

const LABEL: Syntax = [
  isDnsLabel,
  "use at most 63 lower-case letters, digits and -, with no - at either end",
];
const SUBDOMAIN: Syntax = [isDnsSubdomain, "use at most 253 lower-case letters, digits, - and ."];
const SEGMENT: Syntax = [(name) => !/[/%]|^\.\.?$/.test(name), "leave out / and %"];
const WORD = "at most 63 letters, digits, -, _ and ., with a letter or digit at each end";
const KEY: Syntax = [isLabelKey, `use ${WORD}, after an optional DNS name and /`];
const VALUE: Syntax = [isLabelValue, `use ${WORD}`];

/** Built-in kinds that take almost any name, besides those of RBAC. */
const FREELY_NAMED = ["APIService", "CertificateSigningRequest", "Event", "IPAddress", "PodDisruptionBudget"];

export const invalidName: Rule<readonly JudgedObject[]> = {
  id: "schema/invalid-name",
  severity: "error",
  title: "A name, namespace, label or annotation key has a form that Kubernetes refuses",
  explanation:
    "Namespaces and labels are checked on every object, and names on the kinds that are described. It is a warning where the text looks like a placeholder that another tool fills in, such as `${name}`, and in an object that a policy only compares.",
  fix: "Follow the form that the finding gives.",
  *check(objects) {
    for (const judged of objects) {
      const { source } = judged;
      for (const [path, what, text, [isValid, hint]] of namesIn(judged)) {
        if (isValid(text) || isTemplated(source, text)) continue;
        const isPlaceholder = /[$<{]/.test(text);
        yield {
          source,
          path: ["metadata", ...path],
          message: `the ${what} is not valid${isPlaceholder ? ", unless another tool fills it in" : ""}`,
          hint,
          severity: isPlaceholder || source.intent !== "applied" ? "warning" : "error",
        };
      }
    }
  },
};

function namesIn({ source, identity, known }: JudgedObject): [Path, what: string, text: string, Syntax][] {
  const { kind, name, namespace } = identity;
  const names: [Path, string, string, Syntax][] = [];
  if (name && known) names.push([["name"], `name of this ${kind}`, name, nameSyntax(identity)]);
  if (namespace) names.push([["namespace"], `namespace "${namespace}"`, namespace, LABEL]);
  for (const [key, value] of Object.entries(mapAt(source.object, "metadata", "labels"))) {
    names.push([["labels", key], `label key "${key}"`, key, KEY]);
    if (typeof value === "string") names.push([["labels", key], `value of label ${key}`, value, VALUE]);
  }
  for (const key of Object.keys(mapAt(source.object, "metadata", "annotations")))
    names.push([["annotations", key], `annotation key "${key}"`, key.toLowerCase(), KEY]);
  return names;
}

function nameSyntax({ group, kind }: JudgedObject["identity"]): Syntax {
  if (group === RBAC_GROUP || FREELY_NAMED.includes(kind)) return SEGMENT;
  return group === "" && (kind === "Namespace" || kind === "Service") ? LABEL : SUBDOMAIN;
}
