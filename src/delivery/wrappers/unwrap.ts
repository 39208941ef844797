import type { Extent } from "../../core/extent.ts";
import { describeObject, qualifiedNameOf } from "../../core/identity.ts";
import { isJson } from "../../core/json.ts";
import { unpackLists } from "../../core/lists.ts";
import { oncePer } from "../../core/memo.ts";
import { within, type Sourced } from "../../core/origin.ts";
import {
  isList,
  isMap,
  listAt,
  mapAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import type { Unpacked } from "../../model/deliverer.ts";
import type { Retention } from "../../model/diff/rollout.ts";
import { gapAt, type Gap, type Unseen } from "../../model/gap.ts";
import { extentsOf, holdsTemplate, templatedPaths, type Hop, type Placed } from "../../model/placed.ts";
import { wrapperOf, type Wrapper } from "./kinds.ts";

export const WRAPPERS_ID = "wrappers";

export interface WrapperHop extends Hop {
  readonly keeps: Retention | undefined;
}

/** The objects that a wrapper holds, worked out once however many places get them. */
export const unwrapped = oncePer((wrapper: Placed): Unpacked => {
  const { object, origin, root, hasTemplates } = wrapper;
  const row = wrapperOf(object) as Wrapper;
  const via: WrapperHop = {
    deliverer: WRAPPERS_ID,
    kind: row.kind,
    name: qualifiedNameOf(object),
    isFragment: false,
    terms: `${row.kind} ${qualifiedNameOf(object)}`,
    previous: wrapper.via,
    keeps: row.keeps?.(object),
  };
  const held = valueAt(object, ...row.holds) ?? [];
  const written = isList(held)
    ? held.map((item, index) => ({ object: item, origin: within(origin, ...row.holds, index) }))
    : [{ object: held, origin: within(origin, ...row.holds) }];
  const objects = unpackLists(written.filter((each): each is Sourced => isMap(each.object))).map(
    (source): Placed => {
      const filled = row.kind === "Template" ? withParameters(source.object, object) : source.object;
      return {
        ...source,
        object: filled,
        intent: "applied",
        root,
        via,
        hasTemplates: hasTemplates || (filled !== source.object && holdsTemplate(filled, /\{\{/)),
      };
    },
  );
  // A wrapper that is itself templated has been reported where its templates are.
  const unfilled = hasTemplates
    ? []
    : objects.flatMap((placed) => extentsOf(placed.object, templatedPaths(placed)));
  const gap = (path: Path, message: string, hint: string, unseen: Pick<Unseen, "cause" | "mayHide">): Gap =>
    gapAt(
      origin(path),
      { rule: "wrapper/not-followed", message: `${describeObject(object)} ${message}`, hint },
      unseen,
    );
  return {
    objects,
    gaps: [
      ...(unfilled.length > 0
        ? [
            gap(["parameters"], "has parameters without a value", "give each parameter a default value", {
              cause: "unset",
              mayHide: unfilled,
            }),
          ]
        : []),
      ...(row.patches && listAt(object, ...row.patches).length > 0
        ? [
            gap(
              row.patches,
              "patches objects that are not in the sources",
              "list the whole objects under resources",
              { cause: "unsupported", mayHide: patchedBy(object, row.patches) },
            ),
          ]
        : []),
    ],
  };
});

function patchedBy(object: ValueMap, patches: Path): Extent[] {
  return listAt(object, ...patches).flatMap((patch) => {
    const { apiVersion = null, kind = null, name = null, namespace = null } = mapAt(patch);
    return extentsOf({ apiVersion, kind, metadata: { name, namespace } });
  });
}

const PARAMETER = /\$\{\{(\w+)\}\}|\$\{(\w+)\}/g;

/** Fills in a Template's defaults. A parameter without one is spelt as any other template is, and so is not judged. */
function withParameters(object: ValueMap, template: ValueMap): ValueMap {
  const values = new Map(
    listAt(template, "parameters").map((each) => [stringAt(each, "name"), stringAt(each, "value")]),
  );
  const fillText = (text: string): string =>
    text.replaceAll(PARAMETER, (written, typed?: string, plain?: string) => {
      const name = typed ?? plain;
      return values.has(name) ? values.get(name) || `{{${name}}}` : written;
    });
  const fill = (value: Value): Value => {
    if (isList(value)) return value.map(fill);
    if (isMap(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [fillText(key), fill(item)]));
    if (typeof value !== "string") return value;
    const text = fillText(value);
    // `${{NAME}}` alone stands for a number, a boolean or any other JSON.
    const isTyped = /^\$\{\{\w+\}\}$/.test(value) && isJson(text);
    return isTyped ? (JSON.parse(text) as Value) : text;
  };
  return values.size > 0 ? (fill(object) as ValueMap) : object;
}
