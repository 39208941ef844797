import type { KubeClient } from "../../../adapters/kube/client.ts";
import { retryingOn } from "../../../adapters/kube/retry.ts";
import { identityOf } from "../../../core/identity.ts";
import { listAt, type ValueMap } from "../../../core/value.ts";
import { counted } from "../../../core/words.ts";
import { FINALIZER, FINALIZER_ADDED, hasFinalizer } from "../../../apis/pass-secret/ownership.ts";
import type { Task } from "../../controller.ts";
import { patchMetadata } from "../../metadata.ts";
import { keyFor, PASS_SECRETS } from "./resources.ts";

export function setFinalizer(kube: KubeClient, object: ValueMap, isWanted: boolean): Promise<ValueMap> {
  const others = listAt(object, "metadata", "finalizers").filter((finalizer) => finalizer !== FINALIZER);
  return patchMetadata(kube, PASS_SECRETS, object, {
    finalizers: isWanted ? [...others, FINALIZER] : others,
    annotations: { [FINALIZER_ADDED]: isWanted ? "true" : null },
  });
}

/** For uninstalling: with no operator, a finalizer would hold up its namespace for ever. Secrets are left alone. */
export function releaseAll(isDryRun: boolean): Task {
  return {
    async run(kube, print) {
      const held = (await kube.list(PASS_SECRETS)).items.filter(hasFinalizer);
      for (const object of held) {
        if (!isDryRun) await release(kube, object);
        print(`${keyFor(identityOf(object))}\n`);
      }
      print(`${counted(held.length, "PassSecret")} ${isDryRun ? "would be released" : "released"}\n`);
      return 0;
    },
  };
}

async function release(kube: KubeClient, listed: ValueMap): Promise<void> {
  const { namespace, name } = identityOf(listed);
  await retryingOn([404, 409], async () => {
    const object = await kube.get({ ...PASS_SECRETS, namespace, name });
    if (object) await setFinalizer(kube, object, false);
  });
}
