import { describeIdentity } from "../../core/identity.ts";
import type { Binding } from "./model.ts";

export function describeBinding({ kind, scope, name }: Binding): string {
  return describeIdentity({ kind, namespace: scope, name });
}
