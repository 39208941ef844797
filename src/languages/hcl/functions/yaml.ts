import type { Sourced } from "../../../core/origin.ts";
import { isMap, type Value } from "../../../core/value.ts";
import { readObjects } from "../../../core/yaml/read.ts";
import { writeYaml } from "../../../core/yaml/write.ts";
import type { CallContext } from "../evaluate/scope.ts";
import { fromData, toData } from "../values/data.ts";
import { HclError, invalid } from "../values/errors.ts";
import { sliceOf, textSourceOf, withoutTrailingSpace } from "../values/text.ts";
import { STRING } from "../values/types.ts";
import { isSequence, stringValue, tupleValue, type HclValue, type StringValue } from "../values/value.ts";
import { anything, hclFunction, text, type FunctionTable } from "./define.ts";
import { decoder, encoder } from "./sketches.ts";
import { decodeYaml } from "./yaml-decode.ts";
import { encodeYaml } from "./yaml-encode.ts";

/** The provider cuts at each `---` that starts a line, and drops the blanks before it. */
function decodeManifests(value: StringValue, { at }: CallContext): HclValue[] {
  const cuts = [...value.value.matchAll(/\n---/g)];
  return [0, ...cuts.map(({ index }) => index + 1)].flatMap((start, i) => {
    const end = cuts[i] && start + withoutTrailingSpace(value.value.slice(start, cuts[i].index)).length;
    const { objects, findings } = readObjects(textSourceOf(sliceOf(value, start, end), at), "kubectl");
    const [finding] = findings;
    if (finding) throw new HclError(finding, () => finding, finding.rule === "yaml/limit");
    return objects.filter(({ object }) => Object.keys(object).length > 0).map(manifestValue);
  });
}

function isManifest(data: Value): boolean {
  return isMap(data) && ["apiVersion", "kind", "metadata"].every((key) => key in data);
}

function manifestValue({ object, origin }: Sourced): HclValue {
  if (isManifest(object)) return fromData(object, origin);
  throw invalid("this manifest lacks apiVersion, kind or metadata", "add all three", () => origin([]));
}

function encodeManifest(value: HclValue): string {
  const data = toData(value);
  if (isManifest(data)) return writeYaml(data);
  throw invalid(
    "manifest_encode() needs an object with apiVersion, kind and metadata",
    "add all three, or use yamlencode()",
  );
}

export const YAML_FUNCTIONS: FunctionTable = {
  yamlencode: encoder((value, { at }) => encodeYaml(value, at)),
  yamldecode: decoder((value, { at }) => decodeYaml(textSourceOf(value, at))),
  "provider::kubernetes::manifest_decode": decoder((value, context) => {
    const [only, another] = decodeManifests(value, context);
    if (only && !another) return only;
    throw invalid(
      "manifest_decode() reads exactly one manifest",
      "use manifest_decode_multi() for any other number",
    );
  }),
  "provider::kubernetes::manifest_decode_multi": hclFunction({ takes: [text] }, ([value], context) =>
    tupleValue(decodeManifests(value, context)),
  ),
  "provider::kubernetes::manifest_encode": hclFunction({ takes: [anything], gives: STRING }, ([value]) =>
    stringValue(
      isSequence(value)
        ? value.items.map((item) => `---\n${encodeManifest(item)}`).join("")
        : encodeManifest(value),
      value.at,
    ),
  ),
};
