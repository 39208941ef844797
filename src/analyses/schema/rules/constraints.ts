// What the API server demands of built-in kinds beyond their schemas.
import * as z from "zod/mini";
import { isLabelKey, isLabelValue } from "../../../core/names.ts";
import { labelsOf, matchesSelector, type LabelSelector } from "../../../core/selector.ts";
import { closest, didYouMean } from "../../../core/suggest.ts";
import {
  childOf,
  isMap,
  listAt,
  mapAt,
  stringAt,
  stringsAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { holdsTemplate, isFragment } from "../../../model/placed.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import type { JudgedObject } from "./judged.ts";

type Flaw = Omit<Violation, "source">;
type Constraint = (object: ValueMap, isWhole: boolean) => Flaw[];

/** The paths that a pattern such as `spec.ports.*` has in an object. */
function pathsOf(object: Value, pattern: string): Path[] {
  let paths: Path[] = [[]];
  for (const step of pattern.split(".")) {
    paths = paths.flatMap((path) =>
      (step === "*" ? [...listAt(object, ...path).keys()] : [step]).map((next) => [...path, next]),
    );
  }
  return paths.filter((path) => (valueAt(object, ...path) ?? null) !== null);
}

/** Holds every value at the patterns to a test, whose flaws have paths that start at the value. */
function each(patterns: readonly string[], test: (value: Value | undefined) => Flaw[]): Constraint {
  return (object) =>
    patterns
      .flatMap((pattern) => pathsOf(object, pattern))
      .flatMap((at) =>
        test(valueAt(object, ...at)).map((flaw) => ({ ...flaw, path: [...at, ...flaw.path] })),
      );
}

const unless = (isFine: boolean, path: Path, message: string, hint: string): Flaw[] =>
  isFine ? [] : [{ path, message, hint }];

function selector(value: Value | undefined): Flaw[] {
  const hint = "use at most 63 letters, digits, -, _ and ., and in a key an optional DNS name and /";
  const labels = Object.entries(mapAt(value, "matchLabels")).flatMap(([key, text]) => {
    const isValid = isLabelKey(key) && (typeof text !== "string" || isLabelValue(text));
    return unless(isValid, ["matchLabels", key], "no object can have this label", hint);
  });
  const expressions = listAt(value, "matchExpressions").flatMap((term, i) => {
    const [key, operator] = [stringAt(term, "key") ?? "", stringAt(term, "operator") ?? ""];
    const [at, hasValues] = [["matchExpressions", i], listAt(term, "values").length > 0];
    return [
      ...unless(isLabelKey(key), [...at, "key"], "no object can have this label", hint),
      ...(operator.endsWith("In")
        ? unless(hasValues, [...at, "values"], `${operator} needs values`, "list at least one")
        : unless(!hasValues, [...at, "values"], `${operator} takes no values`, "remove them, or use In")),
    ];
  });
  return [...labels, ...expressions];
}

const CIDR = z.union([z.cidrv4(), z.cidrv6()]);

function cidr(value: Value | undefined): Flaw[] {
  // The server still takes leading zeros here.
  const isValid = CIDR.safeParse(stringAt(value)?.replaceAll(/\b0+(?=\d)/g, "")).success;
  return unless(isValid, [], "this is not an address range", "write one such as 10.0.0.0/8 or 10.1.2.3/32");
}

function port(value: Value | undefined): Flaw[] {
  const isValid =
    typeof value === "string"
      ? /^(?=.*[a-z])[a-z\d-]{1,15}$/.test(value)
      : Number(value) > 0 && Number(value) < 65536;
  return unless(
    isValid,
    [],
    "this is not a port",
    "write a number from 1 to 65535 without quotes, or a port's name",
  );
}

function portRange(value: Value | undefined): Flaw[] {
  const [first, last] = [childOf(value, "port"), childOf(value, "endPort")];
  const isValid = typeof last !== "number" || (typeof first === "number" && first <= last);
  return unless(
    isValid,
    ["endPort"],
    "this range has no ports",
    "set port to a number no higher than endPort",
  );
}

const POD_SECURITY = "pod-security.kubernetes.io/";
const MODES = ["enforce", "audit", "warn"].flatMap((mode) => [mode, `${mode}-version`]);
const LEVELS = ["privileged", "baseline", "restricted"];

const podSecurity: Constraint = (object) =>
  Object.entries(labelsOf(object)).flatMap(([key, value]) => {
    if (!key.startsWith(POD_SECURITY)) return [];
    const [path, mode] = [["metadata", "labels", key], key.slice(POD_SECURITY.length)];
    if (!MODES.includes(mode)) {
      const message = `Pod Security has no label ${mode}, and ignores it`;
      const hint = didYouMean(mode, MODES, "remove it");
      return closest(mode, MODES) ? [{ path, message, hint, severity: "warning" as const }] : [];
    }
    return mode.endsWith("-version")
      ? unless(
          /^(latest|v1\.(0|[1-9]\d*))$/.test(value),
          path,
          "this is not a version",
          "write latest, or one such as v1.34",
        )
      : unless(
          LEVELS.includes(value),
          path,
          "this is not a Pod Security level",
          `use one of ${LEVELS.join(", ")}`,
        );
  });

const ownsItsPods: Constraint = (object, isWhole) => {
  const [own, template] = [valueAt(object, "spec", "selector"), mapAt(object, "spec", "template")];
  if (!isWhole || !isMap(own) || holdsTemplate([own, labelsOf(template)], /\{\{|\$\{/)) return [];
  const matches = matchesSelector(own as LabelSelector, labelsOf(template));
  const message = "the selector does not match the labels of the pod template";
  return unless(matches, ["spec", "selector"], message, "give spec.template.metadata.labels the same labels");
};

const namedForItsResource: Constraint = (object) => {
  const parts = [stringAt(object, "spec", "names", "plural"), stringAt(object, "spec", "group")];
  const isValid = parts.includes(undefined) || stringAt(object, "metadata", "name") === parts.join(".");
  const message = "the name must be spec.names.plural and spec.group, joined by a dot";
  return unless(
    isValid,
    ["metadata", "name"],
    message,
    `name it ${parts.join(".")}, or correct those fields`,
  );
};

function webhookRule(rule: Value | undefined): Flaw[] {
  return ["apiGroups", "apiVersions", "operations", "resources"].flatMap((field) =>
    unless(stringsAt(rule, field).length > 0, [field], `this rule has no ${field}`, 'list some, or "*"'),
  );
}

const peers = (field: string): string[] => [`spec.ingress.*.from.*.${field}`, `spec.egress.*.to.*.${field}`];
const PORTS = ["spec.ingress.*.ports.*", "spec.egress.*.ports.*"];
const WORKLOAD = [each(["spec.selector"], selector), ownsItsPods];
const WEBHOOKS: Constraint[] = [
  each(["webhooks.*.namespaceSelector", "webhooks.*.objectSelector"], selector),
  (object, isWhole) => (isWhole ? each(["webhooks.*.rules.*"], webhookRule)(object, isWhole) : []),
];

const CONSTRAINTS = new Map<string, readonly Constraint[]>([
  ["Namespace", [podSecurity]],
  ["CustomResourceDefinition", [namedForItsResource]],
  [
    "NetworkPolicy",
    [
      each(["spec.podSelector", ...peers("podSelector"), ...peers("namespaceSelector")], selector),
      each([...peers("ipBlock.cidr"), ...peers("ipBlock.except.*")], cidr),
      each(
        PORTS.flatMap((at) => [`${at}.port`, `${at}.endPort`]),
        port,
      ),
      each(PORTS, portRange),
    ],
  ],
  ["ValidatingWebhookConfiguration", WEBHOOKS],
  ["MutatingWebhookConfiguration", WEBHOOKS],
  ...["Deployment", "DaemonSet", "StatefulSet", "ReplicaSet"].map((kind) => [kind, WORKLOAD] as const),
]);

/** What a template, SOPS or another tool replaces. */
const UNSETTLED = /\{\{|\$[{(]|^<.+>$|^ENC\[/;

export const brokenConstraint: Rule<readonly JudgedObject[]> = {
  id: "schema/broken-constraint",
  severity: "error",
  title: "An object fits its schema, but the API server refuses it",
  explanation:
    "These are checked: a Namespace's Pod Security labels; a NetworkPolicy's selectors, address ranges and ports; a webhook's selectors and rules; a workload's selector; and a CRD's name. A misspelt Pod Security label is accepted and protects nothing, and is a warning. So is any of these in an object that a policy only compares.",
  fix: "Follow the finding's fix.",
  nist: ["CM-6"],
  *check(objects) {
    for (const { source, identity, known, departures } of objects) {
      // The constraints take the types for granted.
      if (known?.from !== "kubernetes" || departures.length > 0) continue;
      const constraints = CONSTRAINTS.get(identity.kind) ?? [];
      for (const flaw of constraints.flatMap((one) => one(source.object, !isFragment(source)))) {
        if (
          holdsTemplate([String(flaw.path.at(-1)), valueAt(source.object, ...flaw.path) ?? null], UNSETTLED)
        )
          continue;
        const severity = flaw.severity ?? (source.intent === "applied" ? "error" : "warning");
        yield { ...flaw, source, severity, message: `${identity.kind}: ${flaw.message}` };
      }
    }
  },
};
