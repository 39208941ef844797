import { carrierOf } from "../../../apis/ocm/delivered.ts";
import { selectNamespaces } from "../../../apis/ocm/unwrap/namespaces.ts";
import { apiResources, resourceOfKind } from "../../../core/api-resources.ts";
import { describeObject, identityOf } from "../../../core/identity.ts";
import { within } from "../../../core/origin.ts";
import { isNamespacedFormat } from "../../../core/schemas/formats.ts";
import { closest } from "../../../core/suggest.ts";
import { isMap, listAt, mapAt, stringAt, valueAt, type Path } from "../../../core/value.ts";
import { holdsTemplate } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import { sentTemplatesIn, type Received, type SentTemplate } from "./arrival.ts";

type Definition = Pick<SentTemplate, "object" | "origin" | "root">;

function definitionsIn({ entries, root }: SentTemplate): Definition[] {
  return entries.flatMap(({ object: { objectDefinition: object }, origin }) =>
    isMap(object) ? [{ object, origin: within(origin, "objectDefinition"), root }] : [],
  );
}

export const noNamespace: Rule<Received> = {
  id: "policy/no-namespace",
  severity: "error",
  title: "A policy's object has no namespace to go to",
  explanation:
    "Its kind is namespaced, it names no namespace, and the policy's `namespaceSelector` is absent or can select none: `exclude` alone selects nothing. The policy is then always NonCompliant and creates nothing. Built-in kinds, those of the five formats and those of CRDs in the sources are judged.",
  fix: "Set `metadata.namespace`, or give the policy a `namespaceSelector` with `include` or labels.",
  *check(arrival) {
    const resources = apiResources(arrival.objects);
    for (const template of sentTemplatesIn(arrival)) {
      const selector = valueAt(template.object, "spec", "namespaceSelector");
      const choice = selectNamespaces(selector, new Map());
      const excludesAll = listAt(selector, "exclude").includes("*");
      if (
        holdsTemplate(selector, /\{\{/) ||
        (choice && !excludesAll && (choice.isOpen || choice.names.length > 0))
      )
        continue;
      for (const source of definitionsIn(template)) {
        const { apiVersion, group, kind, namespace } = identityOf(source.object);
        const known = resourceOfKind(resources, group, kind);
        if (namespace || !(known?.isNamespaced ?? isNamespacedFormat(apiVersion, kind))) continue;
        yield {
          source,
          path: ["metadata", "name"],
          message: `${describeObject(source.object)} has no namespace, and its policy selects none`,
          hint: "set metadata.namespace, or give the policy a namespaceSelector with include",
        };
      }
    }
  },
};

export const neverEnforced: Rule<Received> = {
  id: "policy/never-enforced",
  severity: "warning",
  title: "An enforcing policy's object has no name, so it is only looked for",
  explanation:
    "Without a name or an `objectSelector`, the controller creates and changes nothing, whatever the `remediationAction`. An object with a `status` is taken to be a readiness check, and is not reported.",
  fix: "Set `metadata.name` or an `objectSelector`, or move the object to an `inform` policy.",
  *check(arrival) {
    const unnamed = arrival.objects.filter(
      (placed) =>
        carrierOf(placed)?.remediationAction === "enforce" &&
        placed.intent === "expected" &&
        !identityOf(placed.object).name,
    );
    // An object with a selector is also only expected while none of its namespaces is known.
    const entries =
      unnamed.length > 0 ? sentTemplatesIn(arrival).flatMap((template) => template.entries) : [];
    const selected = new Set(entries.map(({ object }) => object.objectSelector && object.objectDefinition));
    for (const source of unnamed.filter(({ object }) => !selected.has(object) && !object.status)) {
      const { kind } = identityOf(source.object);
      yield {
        source,
        path: ["metadata", "name"],
        message: `this ${kind} has no name, so its policy only looks for one and enforces nothing`,
        hint: "set metadata.name or an objectSelector, or move it to an inform policy",
      };
    }
  },
};

export const invalidTemplate: Rule<Received> = {
  id: "policy/invalid-template",
  severity: "error",
  title: "A policy template cannot be evaluated as it is written",
  explanation:
    "A template needs an apiVersion, a kind and a name, and each object in it an apiVersion and a kind. A ConfigurationPolicy takes `object-templates` or `object-templates-raw`, not both. The hub checks none of this, and the policy fails on each cluster.",
  fix: "Add the field, or remove one of the two lists.",
  *check(arrival) {
    for (const template of sentTemplatesIn(arrival)) {
      const wanted: [Definition, Path][] = [
        [template, ["metadata", "name"]],
        ...[template, ...definitionsIn(template)].flatMap((source): [Definition, Path][] => [
          [source, ["apiVersion"]],
          [source, ["kind"]],
        ]),
      ];
      for (const [source, path] of wanted.filter(([{ object }, at]) => !stringAt(object, ...at))) {
        const field = path.join(".");
        const typo = closest(
          field,
          Object.keys(source.object).filter((key) => key !== field),
        );
        const hint = typo ? `did you mean "${field}"?` : `set ${field}`;
        yield {
          source,
          path: typo ? [typo] : path,
          message: `this object in a policy has no ${field}`,
          hint,
        };
      }
      const { "object-templates-raw": raw, "object-templates": list } = mapAt(template.object, "spec");
      if (!raw || listAt(list).length === 0) continue;
      const message = "object-templates and object-templates-raw cannot both be set";
      yield {
        source: template,
        path: ["spec", "object-templates-raw"],
        message,
        hint: "move one into a template of its own",
      };
    }
  },
};
