// The typed resources of hashicorp/kubernetes, as scripts/terraform-provider.mjs recorded them. Each member of
// a block is a line of words: its type, its flags, and `=` with its default in JSON. A type is `string`,
// `number`, `bool`, `list:T`, `set:T`, `map:T`, `@NAME` for an object, or `#NAME` for nested blocks.
import type { Schema as ApiSchema } from "../../../../core/schemas/schema.ts";
import type { Value } from "../../../../core/value.ts";
import { fromData } from "../../../../languages/hcl/values/data.ts";
import type { HclType } from "../../../../languages/hcl/values/types.ts";
import { TUNING, type Argument, type NestedBlock, type BlockSchema } from "../schema.ts";
import { ALLOWED } from "./irregular.ts";
import { fieldFor } from "./mapping.ts";
import recorded from "./provider.generated.json" with { type: "json" };

const RESOURCES = new Map(Object.entries(recorded.resources));
const BLOCKS: Readonly<Record<string, Readonly<Record<string, string>>>> = recorded.blocks;

/** By name, without the `kubernetes_` before it. */
export function isTypedResource(name: string): boolean {
  return RESOURCES.has(name);
}

export function providerSchema(name: string, api: ApiSchema): BlockSchema {
  return blockSchema(RESOURCES.get(name) ?? "", [`kubernetes_${name}`], api);
}

/** `trail` is the names of the blocks that lead here. */
function blockSchema(shape: string, trail: readonly string[], api: ApiSchema | undefined): BlockSchema {
  const block = trail.at(-1) ?? "";
  const field = (name: string): string | undefined => api && fieldFor(block, name, api);
  const lines = Object.entries(BLOCKS[shape] ?? {});
  const members = lines.map(([name, line]): [string, Argument | NestedBlock] => {
    const [words = "", fallback] = line.split(/ =(.*)/);
    const [type = "", ...given] = words.split(" ");
    const flags = Object.fromEntries(given.map((flag) => [flag, true]));
    if (type === "tuning") return [name, TUNING];
    if (type.startsWith("#")) {
      const inner = api?.fields?.get(field(name) ?? "");
      // A plan does not say whether unknown blocks are dynamic or left to the server, and rules must not be missed.
      const computed = given.includes("computed") && name !== "rule";
      return [
        name,
        { ...flags, computed, schema: blockSchema(type.slice(1), [...trail, name], inner?.items ?? inner) },
      ];
    }
    const byDefault = fallback === undefined ? undefined : fromData(JSON.parse(fallback) as Value);
    return [
      name,
      {
        sensitive: name.endsWith("_wo"),
        ...flags,
        type: typeOf(type),
        default: byDefault,
        allowed: ALLOWED.get(`${block}.${name}`),
      },
    ];
  });
  // The provider grows by fields of the API that it lacks, and those are all in some `spec`.
  const mayBeNewer = (name: string): boolean =>
    trail.includes("spec") &&
    field(name) !== undefined &&
    lines.every(([other]) => field(other) !== field(name));
  return { members: new Map(members), ...(block !== "metadata" && { mayBeNewer }) };
}

function typeOf(written: string): HclType {
  const [outer = "", element] = written.split(":");
  if (element) return { kind: outer as "list" | "set" | "map", element: typeOf(element) };
  if (!outer.startsWith("@")) return { kind: outer as "string" | "number" | "bool" };
  const lines = Object.entries(BLOCKS[outer.slice(1)] ?? {});
  return {
    kind: "object",
    attributes: new Map(lines.map(([name, line]) => [name, typeOf(line.split(" ")[0] ?? "")])),
    optional: new Set(lines.filter(([, line]) => !line.includes(" required")).map(([name]) => name)),
  };
}
