// What the resource types, from source or from a plan, say of their objects' lives.
import type { LetGo, Lifecycle, SourceConnection } from "../../../core/lifecycle.ts";
import { childOf, isList, mapAt, type Path, type Value, type ValueMap } from "../../../core/value.ts";
import { isMapping, isSequence } from "../../../languages/hcl/values/value.ts";
import type { Rendered } from "../../../model/rendered.ts";
import { argumentOf, type Instance } from "./schema.ts";

export const PREVENT_DESTROY = "prevent_destroy";

export function withLifecycle(result: Rendered, lifecycleOf: (object: ValueMap) => Lifecycle): Rendered {
  const objects = result.objects.map((source) => ({
    ...source,
    lifecycle: () => lifecycleOf(source.object),
  }));
  return { ...result, objects };
}

/** An address without the keys of instances, as a `removed` block spells it. */
export function withoutKeys(address: string): string {
  return address.replaceAll(/\[("[^"\\]*(\\.[^"\\]*)*"|[^\]]*)\]/g, "");
}

export function forgotten(address: string, kind: string | undefined): LetGo {
  return { address, kind, isForGood: true, reason: `${address} is removed without being destroyed` };
}

/** A Secret's maps are all sent as `data`, so only their keys tell the binary ones apart. */
export function secretFields([name, key]: Path, { values }: Instance): Path[] {
  if (key !== undefined) return [["data", String(key)]];
  if (!String(name).startsWith("binary")) return [["data"]];
  const map = argumentOf(values, String(name));
  return isMapping(map) ? [...map.entries.keys()].map((each) => ["data", each]) : [];
}

export function kubectlLifecycle({ address, values }: Instance, object: ValueMap): Lifecycle {
  const [listed, applyOnly] = [argumentOf(values, "ignore_fields"), argumentOf(values, "apply_only")];
  const items = isSequence(listed) ? listed.items : [listed];
  const ignored = items.flatMap((item) => (item.kind === "string" ? [dottedPath(object, item.value)] : []));
  const isKept = applyOnly.kind === "unknown" || (applyOnly.kind === "bool" && applyOnly.value);
  const mistake = {
    rule: "terraform/unknown-value",
    message: `the ignore_fields of ${address} cannot be evaluated offline`,
    hint: "write the list out, or pass it in through a variable",
  };
  return {
    ignored,
    ...(isKept && { keptBy: "apply_only" }),
    ...(items.some(({ kind }) => kind === "unknown") && { mistake }),
  };
}

/** A key may hold dots itself, as an annotation's does, so the object decides where each step ends. */
function dottedPath(value: Value | undefined, dotted: string, holdsKeys = false): Path {
  const [first = ""] = dotted.split(".", 1);
  const keys = Object.keys(mapAt(value)).filter((key) => `${dotted}.`.startsWith(`${key}.`));
  const key = keys.toSorted((a, b) => b.length - a.length)[0] ?? (holdsKeys ? dotted : first);
  const step = isList(value) && /^\d+$/.test(key) ? Number(key) : key;
  if (key === dotted) return [step];
  const isKeyed = ["labels", "annotations", "data", "stringData"].includes(key);
  return [step, ...dottedPath(childOf(value, step), dotted.slice(key.length + 1), isKeyed)];
}

/** The provider arguments that choose a cluster. Credentials do not. */
export const CLUSTER_ARGUMENTS = [
  "host",
  "config_context",
  "config_context_cluster",
  "config_path",
  "config_paths",
];

export interface ProviderSetting {
  readonly argument: string;
  /** Its value, or else something that is equal only where the values must be. */
  readonly text: string;
  readonly isKnown: boolean;
}

/** `kubernetes.east` and `kubectl.east` are one family, and so are the providers without an alias. */
export function connectionFrom(
  name: string,
  family: string,
  settings: readonly ProviderSetting[],
): SourceConnection {
  const landmarks = settings.filter(
    ({ argument, isKnown }) => isKnown && !argument.startsWith("config_path"),
  );
  return {
    name,
    family,
    setup: JSON.stringify(settings),
    landmarks: new Map(landmarks.map(({ argument, text }) => [argument, text])),
  };
}
