// The decision: what becomes of a Secret that its PassSecret is done with.
import { listAt, mapAt, stringAt, type ValueMap } from "../../core/value.ts";
import { MARKS, markOf, parseMark, released, WATCH_LABEL } from "./ownership.ts";
import { without } from "./plan.ts";
import { generatedKeys, SECRET_TYPES } from "./secret-types.ts";

export interface Parting {
  /** `withdraw` takes out what the PassSecret put in, and leaves the rest. */
  readonly action: "delete" | "retain" | "withdraw";
  /** What is to stay, with the resourceVersion that the decision rests on. */
  readonly secret: ValueMap;
  /** Keys that did not come from the PassSecret. */
  readonly foreign: readonly string[];
  /** Keys that should go, and that Kubernetes lets go only with the whole Secret. */
  readonly stuck: readonly string[];
}

/** `inherited` are the keys that pass-operator wrote, which kept no list of them. */
export function partingWith(secret: ValueMap, retains: boolean, inherited: readonly string[] = []): Parting {
  const fields = parseMark(markOf(secret, "fields"));
  const type = stringAt(secret, "type") ?? "";
  const keys = Object.keys(mapAt(secret, "data"));
  const ours = [...listAt(fields, "data"), ...inherited, ...generatedKeys(type)];
  const foreign = keys.filter((key) => !ours.includes(key));
  if (retains) return { action: "retain", secret: released(secret), foreign, stuck: [] };
  if (foreign.length === 0) return { action: "delete", secret, foreign, stuck: [] };
  if (secret.immutable === true) {
    const stuck = keys.filter((key) => ours.includes(key));
    return { action: "withdraw", secret: released(secret), foreign, stuck };
  }
  const stuck = keys.filter((key) => generatedKeys(type).includes(key));
  const data = withRequiredKeys(without(mapAt(secret, "data"), ours), type);
  // Kubernetes would only fill its own keys in again.
  const kept = {
    ...data,
    ...without(
      mapAt(secret, "data"),
      keys.filter((key) => !stuck.includes(key)),
    ),
  };
  return {
    action: "withdraw",
    secret: { ...secret, metadata: unmarked(secret, fields), data: kept },
    foreign,
    stuck,
  };
}

/** The API server refuses a Secret that lacks a key of its type, so such a key stays, with nothing in it. */
function withRequiredKeys(data: ValueMap, type: string): ValueMap {
  const { keys = [], blank } = SECRET_TYPES.get(type) ?? {};
  if (blank === undefined) return data;
  const missing = keys.filter((choice) => !choice.some((key) => Object.hasOwn(data, key)));
  return { ...data, ...Object.fromEntries(missing.map(([key = ""]) => [key, btoa(blank)])) };
}

function unmarked(secret: ValueMap, fields: ValueMap): ValueMap {
  const metadata = mapAt(secret, "metadata");
  const required = SECRET_TYPES.get(stringAt(secret, "type") ?? "")?.annotation;
  const annotations = listAt(fields, "annotations").filter((key) => key !== required);
  return {
    ...metadata,
    labels: without(mapAt(metadata, "labels"), [...listAt(fields, "labels"), WATCH_LABEL]),
    annotations: without(mapAt(metadata, "annotations"), [...annotations, ...Object.values(MARKS)]),
  };
}
