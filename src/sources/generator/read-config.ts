import { warningAt, type Finding } from "../../core/finding.ts";
import type { Origin } from "../../core/origin.ts";
import { findMismatches, mismatchFinding, type Mismatch } from "../../core/shape.ts";
import { closest } from "../../core/suggest.ts";
import {
  childOf,
  isList,
  isMap,
  listAt,
  valueAt,
  withField,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import type { WrittenDocument } from "../../core/yaml/written.ts";
import { coerce } from "./coerce.ts";
import { generatorConfigSchema, type GeneratorConfig } from "./config-schema.ts";

interface ParsedConfig {
  /** With whatever was invalid repaired or left out, so that the other mistakes can still be found. */
  readonly config: GeneratorConfig;
  readonly origin: Origin;
  readonly findings: readonly Finding[];
}

export function parseConfig(document: WrittenDocument): ParsedConfig {
  const findings: Finding[] = [];
  const onWordBoolean = (path: Path, value: boolean): void => {
    findings.push(
      warningAt(document.origin(path), {
        rule: "generator/word-boolean",
        message: `${String(path.at(-1))} is taken as ${value}; upstream's generator ignores yes, no, on and off in most settings`,
        hint: `write ${value}`,
      }),
    );
  };
  const origin: Origin = (path) => document.origin(asWritten(document.object, path));
  const value = coerce(generatorConfigSchema, document.object, {
    writtenAt: document.writtenAt,
    onWordBoolean,
  }) as ValueMap;
  const mismatches = findMismatches(generatorConfigSchema, value);
  const misspelt = new Set(mismatches.flatMap((mismatch) => meantPath(mismatch)?.join("\n") ?? []));
  for (const mismatch of mismatches) {
    // A misspelt `name` is one mistake, not an unknown field and a missing one.
    if (!misspelt.has(mismatch.path.join("\n")))
      findings.push(mismatchFinding(mismatch, origin, "generator"));
  }
  const config = mismatches.length === 0 ? value : repaired(value, mismatches);
  return { config: config as unknown as GeneratorConfig, origin, findings };
}

/** Counts back in the empty list items that were left out. */
function asWritten(document: Value, path: Path): Path {
  let node: Value | undefined = document;
  return path.map((step) => {
    const kept =
      typeof step === "number" && isList(node) && node.includes(null) ? keptIndexes(node) : undefined;
    const written = kept?.[Number(step)] ?? step;
    node = childOf(node, written);
    return written;
  });
}

function keptIndexes(list: readonly Value[]): number[] {
  return list.flatMap((item, index) => (item === null ? [] : [index]));
}

function meantPath(mismatch: Mismatch): Path | undefined {
  if (mismatch.kind !== "unknown-field") return undefined;
  const meant = closest(String(mismatch.path.at(-1)), mismatch.known);
  return meant === undefined ? undefined : [...mismatch.path.slice(0, -1), meant];
}

/** Removes what is invalid and blanks what is required. The checks that follow pass over blanks. */
function repaired(config: ValueMap, mismatches: readonly Mismatch[]): ValueMap {
  let result = config;
  for (const mismatch of mismatches) {
    if (mismatch.kind === "other") continue;
    const isItem = typeof mismatch.path.at(-1) === "number";
    const blankItem = mismatch.kind === "wrong-type" && mismatch.expected === "string" ? "" : {};
    result = withField(result, mismatch.path, isItem ? blankItem : undefined);
  }
  const policies = listAt(result, "policies").map((policy) => ({
    ...withBlank(policy, "name"),
    manifests: listAt(policy, "manifests").map((manifest) => withBlank(manifest, "path")),
  }));
  const policySets = listAt(result, "policySets").map((set) => withBlank(set, "name"));
  return {
    ...result,
    policies,
    policySets,
    policyDefaults: withBlank(valueAt(result, "policyDefaults"), "namespace"),
  };
}

function withBlank(map: Value | undefined, key: string): ValueMap {
  return { [key]: "", ...(isMap(map) ? map : {}) };
}
