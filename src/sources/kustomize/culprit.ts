// Kustomize's errors have no position, but most name a field, an object or a path that can be looked up.
import type { Files } from "../../core/files.ts";
import { identityOf } from "../../core/identity.ts";
import type { Position } from "../../core/origin.ts";
import { childOf, isMap, nodesOf, type Path, type Value } from "../../core/value.ts";
import type { Layer } from "./layer.ts";
import { patchesOf } from "./overlays.ts";

/** Whether a node of the kustomization or of a patch is the one that the captured words describe. */
type Test = (words: readonly (string | undefined)[], path: Path, value: Value) => boolean;

const CLUES: readonly (readonly [RegExp, "kustomization" | "patches", Test])[] = [
  [/unknown field "([^"]+)"/, "kustomization", ([field], path) => path.at(-1) === field],
  [
    /cannot unmarshal \w+ into Go struct field \S*\.(\w+) of type (\S+)/,
    "kustomization",
    ([field, type], path, value) => path.at(-1) === field && (type !== "string" || typeof value !== "string"),
  ],
  [
    /resource with name (\S+) does not match/,
    "kustomization",
    ([name], path, value) => path[0] === "replicas" && value === name,
  ],
  [
    /merging from generator: (\w+) (\S+)/,
    "kustomization",
    ([kind, name], path, value) =>
      path[0] === (kind === "Secret" ? "secretGenerator" : "configMapGenerator") &&
      childOf(value, "name") === name,
  ],
  [/unable to parse SM or JSON patch/, "kustomization", (_, path) => path[0] === "patches"],
  [
    /unique target for patch (\w+)\.[^/]*\/(\S+)\.[^.\s]+/,
    "patches",
    ([kind, name], _, value) =>
      isMap(value) && identityOf(value).kind === kind && identityOf(value).name === name,
  ],
  [
    /(?:missing (?:path|key): |error in \w+ for path: )["']?(\/[^\s:"']*)/,
    "patches",
    ([pointer], path, value) => path.at(-1) === "path" && value === pointer,
  ],
];

/** The place in a layer that an error of Kustomize is about, if its words tell. */
export function culpritOf(cause: string, layer: Layer, files: Files): Position | undefined {
  const [pattern, where, test] = CLUES.find(([clue]) => clue.test(cause)) ?? [];
  if (!pattern || !test) return undefined;
  const words = pattern.exec(cause)?.slice(1) ?? [];
  const sources = where === "patches" ? patchesOf(layer, files) : [layer.kustomization];
  for (const { object, origin } of sources)
    for (const [path, value] of nodesOf(object, [])) if (test(words, path, value)) return origin(path);
  return undefined;
}
