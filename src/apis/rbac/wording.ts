import type { Binding, RoleName } from "./model.ts";

export function describeRole({ kind, namespace, name }: RoleName): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function describeBinding({ kind, scope, name }: Binding): string {
  return describeRole({ kind, namespace: scope, name });
}
