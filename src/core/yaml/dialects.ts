import { FAILSAFE_SCHEMA, Type, type Schema } from "js-yaml";
import { BOOLEANS, NULLS, parseNumber, parseTimestamp, WORD_BOOLEANS } from "./scalars.ts";

/**
 * The two ways in which Kubernetes tools read YAML, and a third that leaves scalars as written.
 *
 * | Input            | kubectl    | kustomize (and PolicyGenerator) |
 * |------------------|------------|---------------------------------|
 * | `yes`, `off`     | boolean    | string                          |
 * | `2024-01-02`     | unchanged  | `2024-01-02T00:00:00Z`          |
 * | duplicate key    | last wins  | error                           |
 * | `<<` after a key | merge wins | the key wins                    |
 */
export type Dialect = "kubectl" | "kustomize" | "verbatim";

/** Stands for `<<` in the kubectl dialect, whose merges are applied after loading. YAML cannot hold a NUL. */
export const PENDING_MERGE = "\0<<";

let merges = 0;

/** Numbers each `<<`, so that several in one map stay apart. */
export function pendingMerge(text: string): string | undefined {
  return text === "<<" ? `${PENDING_MERGE}${merges++}` : undefined;
}

export function scalarType(name: string, parse: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    resolve: (text: string | null) => parse(text ?? "") !== undefined,
    construct: (text: string | null) => parse(text ?? ""),
  });
}

function schema(implicit: Type[]): Schema {
  // Go ignores tags that it does not know.
  const anyTag = (["scalar", "sequence", "mapping"] as const).map(
    (kind) => new Type("", { kind, multi: true }),
  );
  const binary = scalarType("binary", (text) => Buffer.from(text, "base64").toString());
  const typed = [scalarType("int", parseNumber), scalarType("float", parseNumber), binary];
  const nothing = scalarType("null", (text) => (text.length <= 4 && NULLS.has(text) ? null : undefined));
  return FAILSAFE_SCHEMA.extend({ implicit: [nothing, ...implicit], explicit: [...typed, ...anyTag] });
}

const merge = scalarType("merge", (text) => (text === "<<" ? text : undefined));
const number = scalarType("int", parseNumber);

export const SCHEMAS: Readonly<Record<Dialect, Schema>> = {
  kubectl: schema([
    scalarType("bool", (text) =>
      text.length <= 5 ? (BOOLEANS.get(text) ?? WORD_BOOLEANS.get(text)) : undefined,
    ),
    number,
    scalarType("pending-merge", pendingMerge),
  ]),
  kustomize: schema([
    scalarType("bool", (text) => (text.length <= 5 ? BOOLEANS.get(text) : undefined)),
    number,
    scalarType("timestamp", parseTimestamp),
    merge,
  ]),
  verbatim: schema([merge]),
};
