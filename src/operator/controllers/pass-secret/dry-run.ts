// What the operator would do if it were started now. It only reads, and works beside pass-operator and its CRD.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import { hasStatus } from "../../../adapters/kube/errors.ts";
import type { PassStore } from "../../../adapters/pass-store/store.ts";
import { identityOf, isDeleted, uidOf } from "../../../core/identity.ts";
import { mapAt, type ValueMap } from "../../../core/value.ts";
import { counted } from "../../../core/words.ts";
import { writeYaml } from "../../../core/yaml/write.ts";
import { grantFor, permissionOf, readGrant, type Tenancy } from "../../../apis/pass-secret/grants.ts";
import { locateEntries, realEntryOf, specFlaws } from "../../../apis/pass-secret/locate.ts";
import { readOptions } from "../../../apis/pass-secret/options.ts";
import {
  claimantOf,
  conflictWith,
  ownerUidOf,
  standingOf,
  WATCH_LABEL,
  type Claimant,
} from "../../../apis/pass-secret/ownership.ts";
import { readPassSecret } from "../../../apis/pass-secret/pass-secret.ts";
import { planSecret, RECREATE_NEEDED, type Plan } from "../../../apis/pass-secret/plan.ts";
import type { Tree } from "../../../apis/pass-secret/tree.ts";
import type { Obstacle } from "../../../apis/pass-secret/values.ts";
import { printable } from "../../../report/terminal-text.ts";
import type { Surroundings, Task } from "../../controller.ts";
import { readAcceptedCommit } from "./accepted-commit.ts";
import type { Config } from "./config.ts";
import { leftoversOf, type Sources } from "./leftovers.ts";
import { openStore } from "./open-store.ts";
import { readValues } from "./read-values.ts";
import { GRANTS, keyFor, PASS_SECRETS, secretAddress, SECRETS, type Named } from "./resources.ts";

interface World extends Sources {
  readonly store: PassStore;
  readonly tree: Tree;
  /** The Secrets that PassSecrets earlier in the list would take. */
  readonly taken: Set<string>;
}

interface Forecast {
  readonly changes: readonly string[];
  readonly obstacles: readonly Obstacle[];
}

/** All but the grants is printed as comments, so the output can be kept as a manifest. */
export function dryRun(config: Config, { env, namespace }: Surroundings): Task {
  return {
    async run(kube, print) {
      const ended = new AbortController();
      try {
        // Never the running operator's clone.
        const store = openStore({ ...config, directory: undefined }, env, ended.signal);
        const { commit } = await readAcceptedCommit(kube, namespace, config.remote);
        const { snapshot, problem } = await store.update(commit);
        if (problem || !snapshot)
          throw new Error([problem?.message, problem?.detail].filter(Boolean).join("\n"));
        const { items } = await kube.list(PASS_SECRETS);
        const sources = await sourcesOf(kube, items, config);
        return await printAll(items, { ...sources, store, tree: snapshot.tree, taken: new Set() }, print);
      } finally {
        ended.abort();
      }
    },
  };
}

async function sourcesOf(kube: KubeClient, objects: readonly ValueMap[], config: Config): Promise<Sources> {
  const grants = await kube.list(GRANTS).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  const managed = await kube.list(SECRETS, {
    labelSelector: `${WATCH_LABEL}=pass-secret`,
    metadataOnly: true,
  });
  const uids = new Set(objects.map(uidOf));
  const claims = objects.map(readPassSecret);
  const caches = {
    exists: (uid: string) => uids.has(uid),
    ownedBy: (uid: string) => managed.items.filter((secret) => ownerUidOf(secret) === uid),
    claimsOn: (target: Named) => claims.filter(({ secret }) => keyFor(secret) === keyFor(target)).map(keyFor),
  };
  const tenancy: Tenancy = { ...config.tenancy, grants: grants?.items.map(readGrant) ?? [] };
  return { kube, caches, tenancy };
}

async function printAll(
  objects: readonly ValueMap[],
  world: World,
  print: (text: string) => void,
): Promise<0 | 1> {
  const grants: ValueMap[] = [];
  let [changing, blocked] = [0, 0];
  for (const object of objects) {
    const claimant = claimantOf(object, world.tenancy.home);
    const { changes, obstacles } = await forecast(object, claimant, world);
    const lines = [...obstacles.map(({ reason, message }) => `${reason}: ${message}`), ...changes];
    if (lines.length === 0) continue;
    print(`# ${keyFor(claimant)}\n${lines.map((line) => `#   ${printable(line)}\n`).join("")}`);
    if (obstacles.length > 0) blocked++;
    else changing++;
    const entries = claimant.keys.flatMap(({ path }) => realEntryOf(path, world.tree) ?? []);
    if (obstacles.some(({ reason }) => reason === "NotGranted")) grants.push(grantFor(claimant, entries));
  }
  print(
    `# ${counted(objects.length, "PassSecret")}: ${changing} to change, ${blocked} blocked, ${counted(grants.length, "grant")} needed\n`,
  );
  for (const grant of grants) print(`---\n${writeYaml(grant)}`);
  return blocked > 0 ? 1 : 0;
}

async function forecast(object: ValueMap, claimant: Claimant, world: World): Promise<Forecast> {
  const options = readOptions(object);
  const leftovers = async (): Promise<string[]> =>
    (await leftoversOf(object, world)).map(
      (secret) => `${options.retains ? "retain" : "delete"} Secret ${keyFor(identityOf(secret))}`,
    );
  if (isDeleted(object))
    return { changes: [...(await leftovers()), "finish deleting the PassSecret"], obstacles: [] };
  const flaws = specFlaws(claimant, options);
  const permission = permissionOf(claimant, world.tenancy);
  if (flaws.length > 0) return { changes: [], obstacles: flaws };
  if ("reason" in permission && permission.reason === "ProtectedSecret")
    return { changes: [], obstacles: [permission] };
  const located =
    "paths" in permission ? locateEntries(claimant, permission.paths, world.tree) : [permission];
  const denials = Array.isArray(located) ? located.filter(({ reason }) => reason === "NotGranted") : [];
  // Whoever runs this holds the key, and needs to see what a grant would set off.
  const { changes, obstacles } = await onceGranted(object, claimant, world);
  return {
    changes: obstacles.length > 0 ? changes : [...changes, ...(await leftovers())],
    obstacles: [...denials, ...obstacles],
  };
}

async function onceGranted(object: ValueMap, claimant: Claimant, world: World): Promise<Forecast> {
  const options = readOptions(object);
  const files = locateEntries(claimant, ["/"], world.tree);
  const values = Array.isArray(files) ? files : await readValues(files, options, world.store);
  if (Array.isArray(values)) return { changes: [], obstacles: values };
  const target = keyFor(claimant.secret);
  const live = await world.kube.get(secretAddress(claimant.secret));
  const standing = live && standingOf(live, claimant, world.caches.exists);
  if (standing === "foreign" || world.taken.has(target))
    return { changes: [], obstacles: [conflictWith(claimant)] };
  world.taken.add(target);
  const plan = planSecret({ claimant, data: values.data, restarts: false }, live, new Date());
  if (plan.action === "keep") return { changes: [], obstacles: [] };
  const verb = standing === "adoptable" && plan.action === "update" ? "adopt" : plan.action;
  return {
    changes: [`${verb} Secret ${target}`, ...describe(plan, claimant, live)],
    obstacles: plan.action === "recreate" && !options.recreates ? [RECREATE_NEEDED] : [],
  };
}

function describe(plan: Plan, { secret }: Claimant, live: ValueMap | undefined): string[] {
  const differing = (part: "labels" | "annotations"): string[] =>
    Object.keys(secret[part]).filter(
      (key) => live && mapAt(live, "metadata", part)[key] !== secret[part][key],
    );
  const lists = {
    "keys added": plan.added,
    "keys whose bytes change": plan.changed,
    "keys removed": plan.removed,
    "unknown keys, kept": plan.foreign,
    "labels set": differing("labels"),
    "annotations set": differing("annotations"),
  };
  return Object.entries(lists).flatMap(([title, keys]) =>
    keys.length > 0 ? `${title}: ${keys.join(", ")}` : [],
  );
}
