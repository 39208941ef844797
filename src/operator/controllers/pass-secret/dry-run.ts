// What the operator would do if it were started now. It only reads, and works beside pass-operator and its CRD.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import { hasStatus } from "../../../adapters/kube/errors.ts";
import type { PassStore, Snapshot } from "../../../adapters/pass-store/store.ts";
import {
  grantFor,
  grantLevelOf,
  permissionOf,
  readGrant,
  type Tenancy,
} from "../../../apis/pass-secret/grants.ts";
import { realEntryOf, specFlaws } from "../../../apis/pass-secret/locate.ts";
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
import { planSecret, recreationObstacles, type SecretPlan } from "../../../apis/pass-secret/plan.ts";
import type { Obstacle } from "../../../apis/pass-secret/values.ts";
import {
  isDeleted,
  qualifiedName,
  qualifiedNameOf,
  uidOf,
  type NamespacedName,
} from "../../../core/identity.ts";
import { printable } from "../../../core/terminal-text.ts";
import { mapAt, type ValueMap } from "../../../core/value.ts";
import { counted } from "../../../core/words.ts";
import { writeYaml } from "../../../core/yaml/write.ts";
import type { Surroundings, Task } from "../../controller.ts";
import { readAcceptedCommit } from "./accepted-commit.ts";
import type { PassSecretConfig } from "./config.ts";
import { leftoversOf, type LeftoverSources } from "./leftovers.ts";
import { openStore } from "./open-store.ts";
import { readValues, type Values } from "./read-values.ts";
import { GRANTS, PASS_SECRETS, secretAddress, SECRETS } from "./resources.ts";
import { otherReleaseFor } from "./serving.ts";
import { teardownOf } from "./teardown.ts";

interface World extends LeftoverSources {
  readonly store: PassStore;
  readonly snapshot: Snapshot;
  /** Before a migration it is not installed. */
  readonly hasGrantCrd: boolean;
  /** The Secrets that PassSecrets earlier in the list would take. */
  readonly taken: Set<string>;
}

interface Forecast {
  readonly changes: readonly string[];
  readonly obstacles: readonly Obstacle[];
  readonly grant?: ValueMap;
}

/** All but the grants is printed as comments, so the output can be kept as a manifest. */
export function dryRun(config: PassSecretConfig, { env, namespace }: Surroundings): Task {
  return {
    async run(kube, print) {
      const ended = new AbortController();
      try {
        // Never the running operator's clone.
        const store = openStore({ ...config, directory: undefined }, env, ended.signal);
        const { commit, history } = await readAcceptedCommit(kube, namespace, config.remote);
        const { snapshot, problem } = await store.update(commit, history);
        if (problem || !snapshot)
          throw new Error([problem?.message, problem?.detail].filter(Boolean).join("\n"));
        const { items } = await kube.list(PASS_SECRETS);
        const sources = await sourcesOf(kube, items, config);
        const world = { ...sources, store, snapshot, taken: new Set<string>() };
        const served: ValueMap[] = [];
        for (const object of items) if (!(await otherReleaseFor(object, world))) served.push(object);
        return await printAll(served, world, print);
      } finally {
        ended.abort();
      }
    },
  };
}

async function sourcesOf(
  kube: KubeClient,
  objects: readonly ValueMap[],
  config: PassSecretConfig,
): Promise<LeftoverSources & Pick<World, "hasGrantCrd">> {
  const grants = await kube.list(GRANTS).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  const managed = await kube.list(SECRETS, {
    labelSelector: `${WATCH_LABEL}=pass-secret`,
  });
  const uids = new Set(objects.map(uidOf));
  const claims = objects.map(readPassSecret);
  const caches = {
    exists: (uid: string) => uids.has(uid),
    ownedBy: (uid: string) => managed.items.filter((secret) => ownerUidOf(secret) === uid),
    claimsOn: (target: NamespacedName) =>
      claims.filter(({ secret }) => qualifiedName(secret) === qualifiedName(target)).map(qualifiedName),
  };
  const tenancy: Tenancy = { ...config.tenancy, grants: grants?.items.map(readGrant) ?? [] };
  return { kube, caches, tenancy, hasGrantCrd: grants !== undefined };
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
    const { changes, obstacles, grant } = await forecast(object, claimant, world);
    const lines = [...obstacles.map(({ reason, message }) => `${reason}: ${message}`), ...changes];
    if (lines.length === 0) continue;
    print(`# ${qualifiedName(claimant)}\n${lines.map((line) => `#   ${printable(line)}\n`).join("")}`);
    if (obstacles.length > 0) blocked++;
    else changing++;
    if (grant) grants.push(grant);
  }
  print(
    `# ${counted(objects.length, "PassSecret")}: ${changing} to change, ${blocked} blocked, ${counted(grants.length, "grant")} needed\n`,
  );
  for (const grant of grants) print(`---\n${writeYaml(grant)}`);
  return blocked > 0 ? 1 : 0;
}

async function forecast(object: ValueMap, claimant: Claimant, world: World): Promise<Forecast> {
  if (isDeleted(object))
    return { changes: [...(await partings(object, world)), "finish deleting the PassSecret"], obstacles: [] };
  const reader = { claimant, options: readOptions(object) };
  const flaws = specFlaws(claimant, reader.options);
  const permission = permissionOf(claimant, world.tenancy);
  if (flaws.length > 0) return { changes: [], obstacles: flaws };
  if ("reason" in permission && permission.reason === "ProtectedSecret")
    return { changes: [], obstacles: [permission] };
  const allowed =
    "paths" in permission
      ? await readValues(reader, permission.paths, world.snapshot, world.store)
      : [permission];
  const denials = Array.isArray(allowed) ? allowed.filter(({ reason }) => reason === "NotGranted") : [];
  // Whoever runs this holds the key, and needs to see what a grant would set off.
  const values = await readValues(reader, ["/"], world.snapshot, world.store);
  const { changes, obstacles } = Array.isArray(values)
    ? { changes: [], obstacles: values }
    : await onceGranted(object, claimant, values, world);
  return {
    changes: obstacles.length > 0 ? changes : [...changes, ...(await partings(object, world))],
    obstacles: [...denials, ...obstacles],
    grant:
      denials.length > 0 ? proposal(claimant, Array.isArray(values) ? [] : values.origins, world) : undefined,
  };
}

/**
 * The output is there to be applied, so a tenant must not be able to write itself into it: not by a PassSecret
 * that pass-operator never served, nor by a link to another's entry or a copy of one.
 */
function proposal(claimant: Claimant, origins: readonly string[], world: World): ValueMap | undefined {
  const { tenancy, snapshot, hasGrantCrd } = world;
  if (!claimant.isHome)
    return hasGrantCrd && grantLevelOf(claimant, tenancy) < 2 ? grantFor(claimant, tenancy.home) : undefined;
  const linked = claimant.keys.flatMap(({ path }) => realEntryOf(path, snapshot.tree) ?? []);
  return grantFor(claimant, tenancy.home, [...linked, ...origins]);
}

async function partings(object: ValueMap, world: World): Promise<string[]> {
  const leftovers = await leftoversOf(object, world);
  const mayBeTeardown = isDeleted(object) && leftovers.length > 0;
  const teardown = mayBeTeardown && (await teardownOf(object, world.kube, world.tenancy.home));
  return leftovers.map(({ action, secret, foreign }) => {
    const name = `Secret ${qualifiedNameOf(secret)}`;
    if (teardown) return `retain ${name}, since the PassSecret is going with ${teardown}`;
    return action === "withdraw"
      ? `withdraw from ${name}, which stays for: ${foreign.join(", ")}`
      : `${action} ${name}`;
  });
}

async function onceGranted(
  object: ValueMap,
  claimant: Claimant,
  { data }: Values,
  world: World,
): Promise<Forecast> {
  const target = qualifiedName(claimant.secret);
  const live = await world.kube.get(secretAddress(claimant.secret));
  const standing = live && standingOf(live, claimant, world.caches.exists);
  if (standing === "foreign" || world.taken.has(target))
    return { changes: [], obstacles: [conflictWith(claimant)] };
  world.taken.add(target);
  const plan = planSecret({ claimant, data, restarts: false }, live, new Date());
  if (plan.action === "keep") return { changes: [], obstacles: [] };
  const verb = standing === "adoptable" && plan.action === "update" ? "adopt" : plan.action;
  return {
    changes: [`${verb} Secret ${target}`, ...describe(plan, claimant, live)],
    obstacles: recreationObstacles(plan, readOptions(object).recreates),
  };
}

function describe(plan: SecretPlan, { secret }: Claimant, live: ValueMap | undefined): string[] {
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
