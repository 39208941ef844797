import { apiResources, resourceOfKind } from "../../../core/api-resources.ts";
import { describeObject, identityOf } from "../../../core/identity.ts";
import { within } from "../../../core/origin.ts";
import { holdsTemplate } from "../../../core/placed.ts";
import type { Rule } from "../../../core/rule.ts";
import { closest } from "../../../core/suggest.ts";
import {
  isList,
  isMap,
  listAt,
  mapAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
} from "../../../core/value.ts";
import { selectNamespaces } from "../unwrap/namespaces.ts";
import { templatesIn, type Arrival, type SentTemplate } from "./arrival.ts";

type Definition = Pick<SentTemplate, "object" | "origin" | "root">;

function definitionsIn({ entries, root }: SentTemplate): Definition[] {
  return entries.flatMap(({ object: { objectDefinition: object }, origin }) =>
    isMap(object) ? [{ object, origin: within(origin, "objectDefinition"), root }] : [],
  );
}

export const noNamespace: Rule<Arrival> = {
  id: "policy/no-namespace",
  severity: "error",
  title: "A policy's object has no namespace to go to",
  explanation:
    "Its kind is namespaced, it names no namespace, and the policy's `namespaceSelector` is absent or can select none: `exclude` alone selects nothing. The policy is then always NonCompliant and creates nothing. Only built-in kinds and those of CRDs in the sources are judged.",
  fix: "Set `metadata.namespace`, or give the policy a `namespaceSelector` with `include` or labels.",
  *check(arrival) {
    const resources = apiResources(arrival.objects);
    for (const template of templatesIn(arrival)) {
      const selector = valueAt(template.object, "spec", "namespaceSelector");
      const choice = selectNamespaces(selector, new Map());
      const excludesAll = listAt(selector, "exclude").includes("*");
      if (
        holdsTemplate(selector, /\{\{/) ||
        (choice && !excludesAll && (choice.isOpen || choice.names.length > 0))
      )
        continue;
      for (const source of definitionsIn(template)) {
        const { group, kind, namespace } = identityOf(source.object);
        if (namespace || !resourceOfKind(resources, group, kind)?.isNamespaced) continue;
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

export const invalidTemplate: Rule<Arrival> = {
  id: "policy/invalid-template",
  severity: "error",
  title: "A policy template cannot be evaluated as it is written",
  explanation:
    "A template needs an apiVersion, a kind and a name, and each object in it an apiVersion and a kind. A ConfigurationPolicy takes `object-templates` or `object-templates-raw`, not both. The hub checks none of this, and the policy fails on each cluster.",
  fix: "Add the field, or remove one of the two lists.",
  *check(arrival) {
    for (const template of templatesIn(arrival)) {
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

export const unclosedTemplate: Rule<Arrival> = {
  id: "policy/unclosed-template",
  severity: "error",
  title: "A template in a policy is not closed, or its hub delimiters are misspelt",
  explanation:
    "A hub template runs from `{{hub` to `hub}}`, with no space inside either, and a cluster template from `{{` to `}}`. The hub accepts anything else, and the policy then fails on each cluster.",
  fix: "Close the template with the delimiter that matches its opening.",
  *check(arrival) {
    for (const source of templatesIn(arrival).filter(({ hasTemplates }) => hasTemplates)) {
      for (const [path, text] of stringsIn(valueAt(source.object, "spec"), ["spec"])) {
        const flaw = delimiterFlaw(text);
        if (flaw) yield { source, path: [...path, flaw.offset], message: flaw.message, hint: flaw.hint };
      }
    }
  },
};

function* stringsIn(value: Value | undefined, path: Path): Iterable<[Path, string]> {
  if (typeof value === "string" && value.includes("{{")) yield [path, value];
  const children = isList(value) ? value.entries() : Object.entries(isMap(value) ? value : {});
  for (const [step, child] of children) yield* stringsIn(child, [...path, step]);
}

function delimiterFlaw(text: string): { offset: number; message: string; hint: string } | undefined {
  const spaced = text.search(/\{\{-? +hub /);
  if (spaced >= 0)
    return {
      offset: spaced,
      message: "this is not read as a hub template",
      hint: "write {{hub and hub}} without spaces",
    };
  // A delimiter in quotes of its own is text that the template prints.
  const marks = [...text.matchAll(/(["`])(?:\{\{hub|hub\}\})\1|\{\{hub|hub\}\}/g)].filter(
    ([, quote]) => !quote,
  );
  const open = marks.find(([mark], i) => mark === "{{hub" && marks[i + 1]?.[0] !== "hub}}");
  if (open)
    return { offset: open.index, message: "this hub template is not closed", hint: "end it with hub}}" };
  const last = text.lastIndexOf("{{");
  return text.includes("}}", last)
    ? undefined
    : { offset: last, message: "this template is not closed", hint: "end it with }}" };
}
