// Gives Kustomize's output back its origins. Kustomize is asked to note each object's file; the
// object's own fields are then matched against that file and against the patches.
import { posix, relative } from "node:path";
import { derivedOrigin } from "../../core/derived-origin.ts";
import type { Files } from "../../core/files.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { fileSource } from "../../core/text-source.ts";
import { mapAt, stringAt, withField, type Value, type ValueMap } from "../../core/value.ts";
import { readYaml } from "../../core/yaml/read.ts";
import { overlaysOf, type Overlay } from "./overlays.ts";
import type { Stage, Staged } from "./stage.ts";

const ORIGIN_NOTE = "config.kubernetes.io/origin";
const NOTES = [ORIGIN_NOTE, "alpha.config.kubernetes.io/transformations"];

export function traceObjects(
  objects: readonly ValueMap[],
  stage: Stage,
  keepNotes: boolean,
  files: Files,
): Sourced[] {
  let overlays: readonly Overlay[] | undefined;
  const sourcesOf = (built: ValueMap): [Sourced<Value>, ...Sourced<Value>[]] => {
    const original = originalOf(built, stage);
    const { kind, name } = identityOf(built);
    overlays ??= [...stage.layers.keys()].flatMap((layer) => overlaysOf(layer, files));
    return [
      original,
      ...overlays.filter((overlay) => ["", kind].includes(overlay.kind) && name.includes(overlay.name)),
    ];
  };
  return objects.map((built) => {
    const object = withRealPaths(keepNotes ? built : withoutNote(built), stage);
    let sources: ReturnType<typeof sourcesOf> | undefined;
    return { object, origin: derivedOrigin(object, () => (sources ??= sourcesOf(built))) };
  });
}

function originalOf(built: ValueMap, stage: Stage): Sourced<Value> {
  const note = stringAt(built, "metadata", "annotations", ORIGIN_NOTE) ?? "";
  const noted = readYaml(fileSource("", note), "verbatim").documents[0]?.object;
  const from = stringAt(noted, "path") ?? stringAt(noted, "configuredIn") ?? "";
  const staged = stagedAt(from, stage) ?? (stage.staged.get(stage.root) as Staged);
  const { kind, namespace, name } = identityOf(built);
  const candidates = staged.objects
    .map((source) => ({ source, ...identityOf(source.object) }))
    .filter((own) => own.kind === kind);
  // Overlays add to a name and may move it, so the longest name that it still contains is the best guess.
  const fit = (own: { name: string; namespace: string }): number =>
    name.includes(own.name) ? own.name.length * 2 + Number(own.namespace === namespace) : 0;
  const best = candidates.toSorted((a, b) => fit(b) - fit(a))[0];
  return best?.source ?? { object: null, origin: () => staged.origin([]) };
}

function stagedAt(path: string, { staged, root }: Stage): Staged | undefined {
  return staged.get(posix.join(root, path).replace(/\/kustomization\.yaml$/, ""));
}

function withoutNote(built: ValueMap): ValueMap {
  const annotations = mapAt(built, "metadata", "annotations");
  if (!(ORIGIN_NOTE in annotations)) return built;
  const isAlone = Object.keys(annotations).length === 1;
  return withField(built, ["metadata", "annotations", ...(isAlone ? [] : [ORIGIN_NOTE])], undefined);
}

/** Notes that the user asked for must name their files, not our copies. */
function withRealPaths(built: ValueMap, stage: Stage): ValueMap {
  const top = stage.staged.get(stage.root)?.path ?? "";
  const real = (copy: string): string => {
    const path = stagedAt(copy, stage)?.path;
    return path
      ? posix.join(relative(top, path), copy.endsWith("/kustomization.yaml") ? "kustomization.yaml" : "")
      : copy;
  };
  return NOTES.reduce((object, key) => {
    const note = stringAt(object, "metadata", "annotations", key);
    const rewritten = note?.replaceAll(/(?<=(?:path|configuredIn): )'?(.*@\d.*?)'?$/gm, (_, copy: string) =>
      real(copy),
    );
    return note === undefined ? object : withField(object, ["metadata", "annotations", key], rewritten);
  }, built);
}
