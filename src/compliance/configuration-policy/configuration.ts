import { byBytes } from "../../core/order.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { isList, mapAt, stringAt, valueAt, type Value } from "../../core/value.ts";
import { readRaw, type Templates } from "../../apis/ocm/templates/engine.ts";
import { rendersTemplates } from "../../apis/ocm/unwrap/contents.ts";
import { judgeEntry, unrendered, type Setting } from "./entry.ts";
import { doubted, slipsInEntry } from "./slips.ts";
import { because, together, type RelatedObject, type Verdict } from "../../model/verdict.ts";

const LIST = ["spec", "object-templates"];
const RAW = ["spec", "object-templates-raw"];

/** Evaluates a ConfigurationPolicy as it arrives on a cluster, after the hub's templates. */
export function judgeConfiguration(setting: Setting & { readonly templates: Templates }): Verdict {
  const { policy, view, templates, isSensitive } = setting;
  const [raw, list] = [stringAt(policy.object, ...RAW), valueAt(policy.object, ...LIST) ?? []];
  const [at, isRendered] = [within(policy.origin, ...RAW), rendersTemplates(policy.object)];
  const asTheyStand = { ...setting, templates: undefined };
  if (!isList(list))
    return because("error", policy.origin(LIST), { message: "object-templates must be a list" });
  if (!raw)
    return judgeEntries(
      { object: list, origin: within(policy.origin, ...LIST) },
      isRendered ? setting : asTheyStand,
    );
  if (list.length > 0)
    return because("error", at([]), {
      message: "object-templates and object-templates-raw exclude each other",
      hint: "keep one of them",
    });
  if (!isRendered) return judgeUnrenderedRaw({ object: raw, origin: at }, asTheyStand);
  const rendering = templates.renderRaw({ object: raw, origin: at }, { lookup: view.lookup, isSensitive });
  if (rendering.status !== "rendered") return unrendered(rendering);
  if (
    rendering.value.object.length === 0 &&
    stringAt(policy.object, "spec", "pruneObjectBehavior")?.startsWith("Delete")
  )
    return because("note", at([]), {
      message: "the template gives no objects, so enforcing would prune all that it gave before",
      hint: "make it fail when a lookup is empty, or set pruneObjectBehavior: None",
    });
  return judgeEntries(rendering.value, {
    ...asTheyStand,
    isSensitive: rendering.isSensitive,
  });
}

function judgeUnrenderedRaw(raw: Sourced<string>, setting: Setting): Verdict {
  const reading = readRaw(raw);
  const verdict =
    reading.status === "rendered"
      ? judgeEntries(reading.value, setting)
      : unrendered({ ...reading, isSensitive: false, hasNoValue: false });
  const upstream = {
    compliant: "Compliant",
    reason: "it never reads object-templates-raw when templates are disabled",
  } as const;
  return {
    ...verdict,
    reasons: verdict.reasons.map((reason) => (reason.type === "note" ? reason : { ...reason, upstream })),
  };
}

function judgeEntries({ object, origin }: Sourced<readonly Value[]>, setting: Setting): Verdict {
  const verdict = together(
    object.flatMap((item, index) => {
      const entry = { object: mapAt(item), origin: within(origin, index) };
      return [judgeEntry(entry, setting), doubted(slipsInEntry(entry), setting.isSensitive)];
    }),
  );
  return { ...verdict, relatedObjects: lastOfEach(verdict.relatedObjects) };
}

/** By kind, namespace and name. For an object that is listed twice, the later verdict wins. */
export function lastOfEach(objects: readonly RelatedObject[]): RelatedObject[] {
  const byName = new Map(
    objects.map((each) => [[each.kind, each.namespace, each.name, each.apiVersion].join("\n"), each]),
  );
  return [...byName].toSorted(([a], [b]) => byBytes(a, b)).map(([, each]) => each);
}
