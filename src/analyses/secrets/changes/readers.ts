// Who can read each store entry on a cluster, through the Secrets that PassSecrets make of it.
import {
  isPassSecret,
  PASS_SECRET_GROUP,
  readPassSecret,
  storePathOf,
} from "../../../apis/pass-secret/pass-secret.ts";
import {
  causeOf,
  causeOfRetention,
  evidenceAlong,
  leftoversBehind,
  spoken,
} from "../../../apis/rbac/blame.ts";
import { hopsOf, ruleSite } from "../../../apis/rbac/chain.ts";
import { secretReaders, writersOf } from "../../../apis/rbac/goals.ts";
import { isBuiltin, type Route } from "../../../apis/rbac/graph.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import type { RbacState } from "../../../apis/rbac/state.ts";
import { groupBy } from "../../../core/groups.ts";
import { someOf } from "../../../core/words.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { reasonsOf } from "../../../model/diff/rollout.ts";
import type { SidePosition } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";
import { namespacesReading, sureTenantsOf } from "../secret-readers.ts";

/** One entry, copied into one Secret. */
interface Claim {
  readonly entry: string;
  readonly key: string;
  /** The PassSecret's own namespace. */
  readonly home: string;
  readonly secret: { readonly namespace: string; readonly name: string };
  readonly source: Placed;
}

/** Without a route, it stands for whoever administers the cluster. */
interface Reader {
  readonly name: string;
  readonly claim: Claim;
  readonly route?: Route;
}

type Readers = ReadonlyMap<string, ReadonlyMap<string, Reader>>;

const ADMINS = "cluster administrators";
const AUTHORING = {
  action: "writes a PassSecret that copies the entry",
  assumption: "it can read a Secret somewhere",
};

export function readerChanges(place: DestinationDiff, states: States): RawChange[] {
  const isClaim = ({ object }: Placed): boolean => isPassSecret(object) || isGrant({ object });
  if (!states.differ && !place.pairs.some(({ base, head }) => base.some(isClaim) || head.some(isClaim)))
    return [];
  const [before, live] = [readersIn(states.before), readersIn(states.live)];
  const declared = states.live === states.declared ? live : readersIn(states.declared);
  return [...new Set([...live.keys(), ...before.keys()])].flatMap((entry) => {
    const only = (one: Readers, other: Readers): Reader[] =>
      [...(one.get(entry)?.values() ?? [])].filter(({ name }) => !other.get(entry)?.has(name));
    const retained = only(live, declared).filter(({ name }) => before.get(entry)?.has(name));
    return [
      ...changeOf("gained", only(live, before), place),
      ...changeOf("lost", only(before, live), place),
      ...changeOf("retained", retained, place),
    ];
  });
}

function isGrant({ object }: Pick<Placed, "object">): boolean {
  return object.kind === "PassSecretGrant";
}

function claimsIn(objects: readonly Placed[]): Claim[] {
  return objects
    .filter(({ object, intent }) => intent === "applied" && isPassSecret(object))
    .flatMap((source) => {
      const { namespace, keys, secret } = readPassSecret(source.object);
      const home = namespace || "default";
      const target = { namespace: secret.namespace || home, name: secret.name };
      return keys.flatMap(({ key, path }) => {
        const entry = storePathOf(path);
        return entry ? { entry, key, home, secret: target, source } : [];
      });
    });
}

function readersIn(state: RbacState): Readers {
  const routes = new Map<string, Route[]>();
  const hasGrants = state.objects.some(isGrant);
  const routesTo = (key: string, find: () => Route[]): Route[] => {
    const isOwn = (route: Route): boolean =>
      !isBuiltin(state.graph, route.subject) || ruleSite(route.act.proof) !== undefined;
    return routes.get(key) ?? (routes.set(key, find().filter(isOwn)).get(key) as Route[]);
  };
  const readersOf = (claim: Claim): Reader[] => {
    const { home, secret } = claim;
    const authors = (namespace: string): Route[] =>
      routesTo(namespace, () =>
        writersOf(state.graph, { group: PASS_SECRET_GROUP, resource: "passsecrets", namespace }, AUTHORING),
      );
    const tenants = hasGrants ? namespacesReading(state.objects, [], [claim.entry]).tenants : [];
    const sure =
      tenants.length > 0
        ? sureTenantsOf(state.objects, readPassSecret(claim.source.object), claim.entry)
        : [];
    // Named apart, so that handing their grant to the entry's own release shows as a gain.
    const elsewhere = tenants
      .filter((namespace) => namespace !== home && !sure.includes(namespace))
      .flatMap(authors)
      .map((route): Reader => ({
        name: `${spoken(route.subject.id)} (in another operator's store)`,
        claim,
        route,
      }));
    return [
      ...routesTo(`${secret.namespace}/${secret.name}`, () =>
        secretReaders(state.graph, secret).map(({ route }) => route),
      ),
      ...[home, ...sure].flatMap(authors),
    ]
      .map((route): Reader => ({ name: spoken(route.subject.id), claim, route }))
      .concat(elsewhere, { name: ADMINS, claim });
  };
  const entries = [...groupBy(claimsIn(state.objects), ({ entry }) => entry)];
  return new Map(
    entries.map(([entry, claims]) => [
      entry,
      new Map(
        [...groupBy(claims.flatMap(readersOf), ({ name }) => name)].map(([name, [first]]) => [name, first]),
      ),
    ]),
  );
}

const VERBS = {
  gained: "can now be read by",
  lost: "can no longer be read by",
  retained: "can still be read by",
};

function changeOf(
  effect: keyof typeof VERBS,
  readers: readonly Reader[],
  place: DestinationDiff,
): RawChange[] {
  const [first] = readers;
  if (!first) return [];
  const { entry } = first.claim;
  const evidence = readers.flatMap(({ route }) => (route ? evidenceAlong(route) : []));
  const claimLeft = place.leftovers.filter(({ placed }) =>
    readers.some(({ claim }) => claim.source === placed),
  );
  const kept =
    effect === "retained"
      ? reasonsOf(claimLeft.length > 0 ? claimLeft : leftoversBehind(evidence, place))
      : undefined;
  return [
    {
      area: "secrets",
      effect,
      severity:
        effect === "lost" ? "low" : readers.some(({ route }) => route && !route.isChancy) ? "high" : "medium",
      subject: entry,
      message: `Store entry ${entry} ${VERBS[effect]} ${someOf(readers.map(({ name }) => name))}`,
      at: causeOfReader(effect, first, place),
      details: [...(kept?.details ?? []), ...readers.map(describeReader)],
      hint: effect === "lost" ? "rotate it, if they must not know it any longer" : kept?.hint,
    },
  ];
}

function describeReader({ name, claim: { secret }, route }: Reader): {
  message: string;
  assumption?: string;
} {
  const target = `Secret ${secret.namespace}/${secret.name}`;
  if (!route) return { message: `it is copied into ${target}` };
  const hops = hopsOf(route);
  const steps = hops.map(({ action, becomes }) =>
    becomes ? `${action}, acts as ${spoken(becomes)}` : action,
  );
  return {
    message: `${name} ${steps.join(", and ")} (${target})`,
    assumption: hops.flatMap(({ assumption }) => assumption ?? []).join("; "),
  };
}

function causeOfReader(
  effect: keyof typeof VERBS,
  { claim, route }: Reader,
  place: DestinationDiff,
): SidePosition {
  const isLeft = place.stale.has(claim.source);
  const side = effect === "lost" || isLeft ? "base" : "head";
  const isEdited = isLeft || place.pairs.some((pair) => pair[side].includes(claim.source));
  if (route && !isEdited)
    return effect === "retained"
      ? causeOfRetention(evidenceAlong(route), place)
      : causeOf(evidenceAlong(route), side, place);
  const paths = [
    ["spec", "encryptedData", claim.key],
    ["spec", "managedSecret"],
  ];
  return place.causeOf(
    side,
    paths.map((path) => ({ source: claim.source, path })),
  ) as SidePosition;
}
