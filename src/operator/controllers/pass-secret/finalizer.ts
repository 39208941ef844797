import type { KubeClient } from "../../../adapters/kube/client.ts";
import { retryingOn } from "../../../adapters/kube/retry.ts";
import { FINALIZER, FINALIZER_ADDED, hasFinalizer } from "../../../apis/pass-secret/ownership.ts";
import { recordedRelease, SERVED_BY } from "../../../apis/pass-secret/releases.ts";
import { identityOf, qualifiedNameOf } from "../../../core/identity.ts";
import { listAt, type ValueMap } from "../../../core/value.ts";
import { counted } from "../../../core/words.ts";
import type { Task } from "../../controller.ts";
import { patchMetadata } from "../../metadata.ts";
import { PASS_SECRETS } from "./resources.ts";
import { releasesIn } from "./serving.ts";

export function setFinalizer(
  kube: KubeClient,
  object: ValueMap,
  isWanted: boolean,
  annotations: ValueMap = {},
): Promise<ValueMap> {
  const others = listAt(object, "metadata", "finalizers").filter((finalizer) => finalizer !== FINALIZER);
  return patchMetadata(kube, PASS_SECRETS, object, {
    finalizers: isWanted ? [...others, FINALIZER] : others,
    annotations: { ...annotations, [FINALIZER_ADDED]: isWanted ? "true" : null },
  });
}

/** Gives a PassSecret the finalizer and its release, in one write. Fails with a 409 if another release was quicker. */
export async function take(kube: KubeClient, object: ValueMap, home: string): Promise<ValueMap> {
  const annotations = { [SERVED_BY]: home };
  if (!hasFinalizer(object)) return setFinalizer(kube, object, true, annotations);
  return recordedRelease(object) === home
    ? object
    : patchMetadata(kube, PASS_SECRETS, object, { annotations });
}

/** For uninstalling: with no operator, a finalizer would hold up its namespace for ever. Secrets are left alone. */
export function releaseAll(namespace: string, isDryRun: boolean): Task {
  return {
    async run(kube, print) {
      const all = (await kube.list(PASS_SECRETS)).items.filter(hasFinalizer);
      const releases = new Set([
        ...(await releasesIn(kube)).keys(),
        ...all.flatMap((object) => recordedRelease(object) ?? []),
      ]);
      const home = namespace === kube.connection.namespace ? releaseMeant(namespace, releases) : namespace;
      const held = all.filter((object) => {
        const own = identityOf(object).namespace;
        return (recordedRelease(object) ?? (releases.has(own) ? own : home)) === home;
      });
      for (const object of held) {
        if (!isDryRun) await release(kube, object);
        print(`${qualifiedNameOf(object)}\n`);
      }
      print(`${counted(held.length, "PassSecret")} ${isDryRun ? "would be released" : "released"}\n`);
      return 0;
    },
  };
}

/** At a workstation, the context's namespace is seldom the operator's. */
function releaseMeant(namespace: string, releases: ReadonlySet<string>): string {
  const [only = namespace, ...more] = releases.has(namespace) ? [] : releases;
  if (more.length === 0) return only;
  throw new Error(
    `there are operators in the namespaces ${[...releases].join(", ")}; name one with --namespace`,
  );
}

async function release(kube: KubeClient, listed: ValueMap): Promise<void> {
  const { namespace, name } = identityOf(listed);
  await retryingOn([404, 409], async () => {
    const object = await kube.get({ ...PASS_SECRETS, namespace, name });
    if (object) await setFinalizer(kube, object, false);
  });
}
