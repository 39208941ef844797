import { listAt, stringAt, type Value, type ValueMap } from "../../core/value.ts";

/** Whether a workload's pods mount the Secret, or have it in their environment. */
export function usesSecret(workload: ValueMap, name: string): boolean {
  const inPod = (field: string): readonly Value[] => listAt(workload, "spec", "template", "spec", field);
  const mounted = inPod("volumes").flatMap((volume) => [
    stringAt(volume, "secret", "secretName"),
    ...listAt(volume, "projected", "sources").map((source) => stringAt(source, "secret", "name")),
  ]);
  const variables = [...inPod("initContainers"), ...inPod("containers")].flatMap((container) => [
    ...listAt(container, "env").map((variable) => stringAt(variable, "valueFrom", "secretKeyRef", "name")),
    ...listAt(container, "envFrom").map((source) => stringAt(source, "secretRef", "name")),
  ]);
  return mounted.includes(name) || variables.includes(name);
}
