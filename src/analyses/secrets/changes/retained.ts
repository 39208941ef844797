import { readOptions } from "../../../apis/pass-secret/options.ts";
import { isPassSecret, readPassSecret } from "../../../apis/pass-secret/pass-secret.ts";
import { asItWas, type Fate, type Retention } from "../../../model/diff/rollout.ts";
import type { Placed } from "../../../model/placed.ts";

const RETAINED: Retention = {
  cause: "gave it deletionPolicy: Retain, which keeps its Secret",
  fix: "first roll out deletionPolicy: Delete, then make this change; or delete the Secret from the clusters",
};

export function keptSecret(old: Placed, now: readonly Placed[], fate: Fate): Fate {
  if (!isPassSecret(old.object) || !readOptions(old.object).retains) return fate;
  const applied = now.filter(({ intent }) => intent === "applied");
  const staysWhole = typeof fate === "object" && fate.why.keeps !== "dropped fields";
  if (staysWhole || applied.some((placed) => targetOf(placed) === targetOf(old))) return fate;
  return { placed: applied.length > 0 ? asItWas(old) : old, why: RETAINED };
}

function targetOf({ object }: Placed): string {
  const { namespace, secret } = readPassSecret(object);
  return `${secret.namespace || namespace}/${secret.name}`;
}
