// Parts with the Secrets that a PassSecret is done with.
import { hasStatus, type ApiError } from "../../../adapters/kube/errors.ts";
import { hasFinalizer } from "../../../apis/pass-secret/ownership.ts";
import { isDeleted, qualifiedNameOf } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import { someOf } from "../../../core/words.ts";
import type { LeaderContext } from "../../controller.ts";
import { announce, warn } from "./events.ts";
import { setFinalizer } from "./finalizer.ts";
import { leftoversOf, type LeftoverSources } from "./leftovers.ts";
import { partWith, refusalOf } from "./secret-writes.ts";
import { teardownOf } from "./teardown.ts";

export async function giveUpLeftovers(
  object: ValueMap,
  context: LeaderContext,
  sources: LeftoverSources,
): Promise<void> {
  const partings = (await leftoversOf(object, sources)).filter(({ secret }) => !isDeleted(secret));
  const mayBeTeardown = isDeleted(object) && partings.some(({ action }) => action !== "retain");
  const teardown = mayBeTeardown && (await teardownOf(object, context.kube, context.namespace));
  for (const parting of partings) {
    const { action, foreign, stuck } = parting;
    const name = `Secret ${qualifiedNameOf(parting.secret)}`;
    if (teardown) {
      announce(context, object, "Retained", `${name}, since the PassSecret is going with ${teardown}`);
      continue;
    }
    await partWith(context.kube, parting);
    if (action === "withdraw")
      announce(context, object, "Released", `${name}, which stays for others' keys: ${someOf(foreign, 10)}`);
    else announce(context, object, action === "retain" ? "Retained" : "Deleted", name);
    if (stuck.length > 0) {
      const message = `${name} keeps ${someOf(stuck, 10)}, which Kubernetes removes only with the whole Secret`;
      warn(context, object, "KeysLeft", message);
    }
  }
}

/** Ends the deletion of a PassSecret. */
export async function finalize(
  object: ValueMap,
  context: LeaderContext,
  sources: LeftoverSources,
): Promise<undefined> {
  if (!hasFinalizer(object)) return;
  try {
    await giveUpLeftovers(object, context, sources);
  } catch (error) {
    // Waiting for a refusal to end would hold up the PassSecret, and its namespace, for ever.
    if (!hasStatus(error, 400, 403, 422)) throw error;
    const { message } = refusalOf(error as ApiError);
    warn(context, object, "SecretLeft", `the Secret is left behind, since ${message}`);
  }
  await setFinalizer(context.kube, object, false);
}
