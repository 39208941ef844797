import { mapAt, stringAt } from "../../../core/value.ts";
import { goFunction } from "../../../languages/go-template/functions/define.ts";
import { bytesOf } from "../../../languages/go-template/values/bytes.ts";
import { stringMap } from "../../../languages/go-template/values/data.ts";
import { showValue } from "../../../languages/go-template/values/format.ts";
import { Dict, Struct, type GoValue } from "../../../languages/go-template/values/value.ts";
import { settle } from "./lookups.ts";
import { objectForTemplate } from "./object-value.ts";
import type { ClusterContext, HubContext, PolicyRun } from "./ports.ts";

type Fields = Record<string, () => GoValue>;

/** The value of `.` where a template starts. It is a struct, so a name that it lacks is an error. */
export function contextValue(run: PolicyRun): Struct {
  const { context } = run;
  const fields = Object.entries(
    context.phase === "hub" ? hubFields(context) : clusterFields(context, run),
  ).map(([name, read]) => [name, once(read)] as const);
  return new Struct(
    "template.Context",
    Object.fromEntries(fields.map(([name, read]) => [name, goFunction([], read)])),
    () => `{${fields.map(([, read]) => showValue(read())).join(" ")}}`,
    () => new Dict(fields.map(([name, read]) => [name, read()])),
  );
}

/** What `set` does to `.Object` must be seen by the next read of it. */
function once(read: () => GoValue): () => GoValue {
  let value: GoValue;
  return () => (value ??= read());
}

function hubFields({ cluster, policy }: HubContext): Fields {
  return {
    ManagedClusterName: () => bytesOf(cluster.name),
    ManagedClusterLabels: () => stringMap(cluster.labels),
    PolicyMetadata: () =>
      new Dict([
        ...["name", "namespace"].map(
          (key) => [key, bytesOf(stringAt(policy, "metadata", key) ?? "")] as const,
        ),
        ...["labels", "annotations"].map((key) => [key, stringMap(mapAt(policy, "metadata", key))] as const),
      ]),
  };
}

function clusterFields({ objectNamespace, objectName, object }: ClusterContext, run: PolicyRun): Fields {
  const fields: Fields = {};
  if (object) {
    fields.Object = () => {
      const [found] = settle(object());
      return found ? objectForTemplate(found, run) : new Dict([]);
    };
  }
  if (objectNamespace !== undefined) fields.ObjectNamespace = () => bytesOf(objectNamespace);
  if (objectName !== undefined) fields.ObjectName = () => bytesOf(objectName);
  return fields;
}
