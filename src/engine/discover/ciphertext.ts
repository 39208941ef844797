// Objects that SOPS has encrypted a part of. Their deployer decrypts them, and nothing here does.
import { digestOfValue } from "../../core/digest.ts";
import { textFromBase64 } from "../../core/encodings.ts";
import { EVERYTHING, extentOf, type Extent } from "../../core/extent.ts";
import { describeObject, identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import {
  isMap,
  mapAt,
  nodesOf,
  stringAt,
  withField,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { LEFT_OUT, SOPS_MARK } from "../../core/well-known.ts";
import { gapAt, type Gap } from "../../model/gap.ts";
import type { Rendered } from "../../model/rendered.ts";

/** A review keeps what shows of each such object. What is sent leaves it out, since it would pass for the real one. */
export function withoutCiphertext(
  result: Rendered,
  { isSending }: { readonly isSending?: boolean },
): Rendered {
  const gaps = [...result.gaps];
  const objects = result.objects.flatMap((source): Sourced[] => {
    // A policy may carry one.
    const sealed = [...nodesOf(source.object, [])].filter((node): node is [Path, ValueMap] =>
      isSealed(node[1]),
    );
    if (sealed.length === 0) return [source];
    for (const [path, object] of sealed) gaps.push(gapOf(source, path, object));
    if (isSending || hidesIdentity(source.object)) return [];
    const object = sealed.reduce(
      (whole, [path]) => withField(whole, [...path, "sops"], undefined),
      source.object,
    );
    return [{ ...source, object }];
  });
  return { ...result, objects, gaps };
}

function isSealed(value: Value): boolean {
  // A SopsSecret is meant to arrive encrypted, for its operator.
  if (!isMap(value) || typeof value.kind !== "string" || value.kind === "SopsSecret") return false;
  return stringAt(value, "sops", "mac") !== undefined || generatedKeys(value).length > 0;
}

/** The keys of a Secret that was generated from an encrypted file. */
function generatedKeys(object: ValueMap): string[] {
  const data = object.kind === "Secret" ? mapAt(object, "data") : {};
  return Object.keys(data).filter((key) => textFromBase64(stringAt(data, key)).includes(SOPS_MARK));
}

function hidesIdentity(object: ValueMap): boolean {
  return Object.values(identityOf(object)).some((part) => part.includes(SOPS_MARK));
}

function hiddenIn(object: ValueMap): readonly Extent[] {
  if (hidesIdentity(object)) return EVERYTHING;
  const written = [...nodesOf(object, [])].flatMap(([path, value]) =>
    path[0] !== "sops" && typeof value === "string" && value.startsWith(SOPS_MARK) ? [path] : [],
  );
  return [...written, ...generatedKeys(object).map((key) => ["data", key])].map((path) =>
    extentOf(object, path),
  );
}

function gapOf({ origin }: Sourced, path: Path, object: ValueMap): Gap {
  const problem = {
    rule: LEFT_OUT,
    message: hidesIdentity(object)
      ? "this object is wholly encrypted with SOPS, so what it holds is unknown"
      : `${describeObject(object)} has values that are encrypted with SOPS`,
    hint: "decrypt it before this run",
  };
  return gapAt(origin(path), problem, {
    cause: "encrypted",
    mayHide: hiddenIn(object),
    basis: digestOfValue(object),
  });
}
