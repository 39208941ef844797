// The decision: given what a PassSecret wants and the Secret that is there, what to write.
import { listAt, mapAt, sameValue, stringAt, withField, type ValueMap } from "../../core/value.ts";
import { markOf, MARKS, parseMark, WATCH_LABEL, type Claimant } from "./ownership.ts";
import { generatedKeys } from "./secret-types.ts";
import type { Obstacle } from "./values.ts";

const RECREATE_NEEDED: Obstacle = {
  reason: "RecreateNeeded",
  message: "the Secret is immutable or of another type; delete it, or set spec.recreate",
};

const RECREATE_HELD: Obstacle = {
  reason: "RecreateNeeded",
  message:
    "the Secret is immutable or of another type, and has others' keys, which recreating it could lose; move them, or name another Secret",
};

interface Wanted {
  readonly claimant: Claimant;
  /** In base64. */
  readonly data: ReadonlyMap<string, string>;
  /** Whether a change of data is to restart workloads. */
  readonly restarts: boolean;
}

export interface SecretPlan {
  /** `recreate` is for what Kubernetes does not let an update change. */
  readonly action: "create" | "update" | "recreate" | "keep";
  /** The whole Secret. For an update it has the resourceVersion that the decision rests on. */
  readonly secret: ValueMap;
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
  /** Keys that did not come from the PassSecret. They stay. */
  readonly foreign: readonly string[];
}

/** `live` is ours, or ours to adopt. */
export function planSecret(wanted: Wanted, live: ValueMap | undefined, now: Date): SecretPlan {
  const { type, immutable } = wanted.claimant.secret;
  const before = mapAt(live, "data");
  const liveType = stringAt(live, "type");
  const generated = generatedKeys(liveType);
  const ours = parseMark(markOf(live, "fields"));
  // A token must not outlive its type, for which alone it was granted.
  const dropped = [...listAt(ours, "data"), ...(liveType === type ? [] : generated)];
  const data = merged(before, dropped, Object.fromEntries(wanted.data));
  const keys = Object.keys(data).toSorted();
  const changes = {
    added: keys.filter((key) => !Object.hasOwn(before, key)),
    changed: keys.filter((key) => Object.hasOwn(before, key) && before[key] !== data[key]),
    removed: Object.keys(before).filter((key) => !Object.hasOwn(data, key)),
    foreign: keys.filter((key) => !wanted.data.has(key) && !generated.includes(key)),
  };
  const isSameData = sameValue(before, data);
  const metadata = metadataOf(wanted, live, ours);
  const action = actionFor(live, { type, immutable, metadata }, isSameData);
  if (live && action === "keep") return { action, secret: live, ...changes };
  const stamps: [string, string][] = [[MARKS.lastUpdated, now.toISOString()]];
  if (wanted.restarts && !isSameData) stamps.push([MARKS.restartFor, now.toISOString()]);
  const stamped = stamps.reduce(
    (rest, [mark, time]) => withField(rest, ["annotations", mark], time),
    action === "update" ? { ...mapAt(live, "metadata"), ...metadata } : metadata,
  );
  const secret = { apiVersion: "v1", kind: "Secret", metadata: stamped, type, data };
  return { action, secret: immutable ? { ...secret, immutable } : secret, ...changes };
}

/** Between the deletion and the creation, others' keys would exist only in this process's memory. */
export function recreationObstacles(plan: SecretPlan, isAllowed: boolean): Obstacle[] {
  if (plan.action !== "recreate") return [];
  if (plan.foreign.length > 0) return [RECREATE_HELD];
  return isAllowed ? [] : [RECREATE_NEEDED];
}

function actionFor(
  live: ValueMap | undefined,
  { type, immutable, metadata }: { type: string; immutable: boolean; metadata: ValueMap },
  isSameData: boolean,
): SecretPlan["action"] {
  if (!live) return "create";
  const isFrozen = live.immutable === true;
  if (live.type !== type || (isFrozen && !(immutable && isSameData))) return "recreate";
  const isSameMetadata = ["labels", "annotations"].every((part) =>
    sameValue(mapAt(live, "metadata", part), metadata[part]),
  );
  return isSameData && isSameMetadata && isFrozen === immutable ? "keep" : "update";
}

function metadataOf({ claimant, data }: Wanted, live: ValueMap | undefined, ours: ValueMap): ValueMap {
  const { namespace, name, labels } = claimant.secret;
  const reserved: readonly string[] = Object.values(MARKS);
  const annotations = without(claimant.secret.annotations, reserved);
  const fields = {
    version: 1,
    data: [...data.keys()].toSorted(),
    labels: Object.keys(labels).toSorted(),
    annotations: Object.keys(annotations).toSorted(),
  };
  return {
    namespace,
    name,
    labels: merged(mapAt(live, "metadata", "labels"), listAt(ours, "labels"), {
      ...labels,
      [WATCH_LABEL]: "pass-secret",
    }),
    annotations: merged(mapAt(live, "metadata", "annotations"), listAt(ours, "annotations"), {
      ...annotations,
      [MARKS.managed]: "true",
      [MARKS.owner]: `${claimant.namespace}/${claimant.name}`,
      [MARKS.ownerUid]: claimant.uid,
      [MARKS.writtenAs]: `${namespace}/${name}`,
      [MARKS.fields]: JSON.stringify(fields),
    }),
  };
}

function merged(live: ValueMap, dropped: readonly unknown[], wanted: ValueMap): ValueMap {
  return { ...without(live, dropped), ...wanted };
}

export function without(map: ValueMap, keys: readonly unknown[]): ValueMap {
  const unwanted = new Set(keys);
  return Object.fromEntries(Object.entries(map).filter(([key]) => !unwanted.has(key)));
}
