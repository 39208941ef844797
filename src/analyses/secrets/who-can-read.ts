// `who-can read passsecret/NAME`: joins RBAC, the PassSecrets and the store's recipients.
import {
  isPassSecret,
  PASS_SECRET_GROUP,
  readPassSecret,
  storePathOf,
  type PassSecret,
} from "../../apis/pass-secret/pass-secret.ts";
import { compareRecipients } from "../../apis/pass-secret/recipients.ts";
import type { Store, StoreEntry } from "../../apis/pass-secret/store.ts";
import {
  answerEach,
  knownOf,
  missingRolesIn,
  NEVER_SEEN,
  reached,
  viewsOf,
  type AccessView,
} from "../../apis/rbac/answers.ts";
import { secretReaders, writersOf } from "../../apis/rbac/goals.ts";
import { buildGraph, type AccessGraph, type Route } from "../../apis/rbac/graph.ts";
import { didYouMean } from "../../core/suggest.ts";
import type { Spelling } from "../../model/access.ts";
import type { Fleet } from "../../model/fleet.ts";
import type { Recipient, Way, WhoCanResult } from "../../model/results/access.ts";
import { CLAIM_READS, READER_READS } from "./reads.ts";
import { grantWriters, namespacesReading, type SecretReaders } from "./secret-readers.ts";
import { storesOf } from "./stores.ts";

type Found = { readonly way: Way; readonly route: Route };

const PASS_SECRET = /^passsecrets?(?:\.[^/]*)?(?:\/(.*))?$/i;

export function passSecretReaders(fleet: Fleet, spelling: Spelling): WhoCanResult | undefined {
  const match = spelling.verb === "read" && PASS_SECRET.exec(spelling.resource);
  if (!match) return undefined;
  const views = viewsOf(fleet);
  const wanted = { name: match[1] || spelling.name || "", namespace: spelling.namespace };
  if (!wanted.name) throw new Error("name the PassSecret, as in passsecret/database");
  const isWanted = ({ name, namespace }: PassSecret): boolean =>
    name === wanted.name && (!wanted.namespace || namespace === wanted.namespace);
  const stores = storesOf(fleet);
  const answers = answerEach(views, (view) => {
    const all = claimsOf(view);
    const claims = all.filter(isWanted);
    if (claims.length === 0) return undefined;
    const graph = buildGraph(view.rbac);
    const entries = [...new Set(claims.flatMap(entriesOf))];
    const copies = all.filter(
      (other) => !isWanted(other) && entriesOf(other).some((one) => entries.includes(one)),
    );
    const reach = namespacesReading(view.destination.objects, claims, entries);
    const { complete, unseen } = knownOf(view, { reads: READER_READS });
    return {
      complete,
      question: `read ${claims.map(describeClaim).join(" or ")}`,
      subjects: reached(graph, routesInto(graph, claims, copies, reach)),
      recipients: entries.flatMap((entry) => stores.flatMap((store) => recipientsOf(entry, store))),
      unseen: [
        ...unseen,
        ...unseenOn(view, claims),
        ...reach.unseen,
        ...entries.flatMap((entry) => unseenIn(entry, stores)),
      ],
    };
  });
  if (answers.length === 0) throw new Error(notFound(views, wanted));
  const undecided = views.filter(
    (view) => !knownOf(view, { reads: CLAIM_READS }).complete && !claimsOf(view).some(isWanted),
  );
  const elsewhere = undecided.map(({ destination }) => `whether ${destination.label} is sent it too`);
  const history = "earlier recipients, who can still decrypt the store's Git history";
  return { answers, unseen: [...elsewhere, history, ...NEVER_SEEN] };
}

function claimsOf({ destination }: AccessView): PassSecret[] {
  return destination.objects
    .filter(({ object, intent }) => intent === "applied" && isPassSecret(object))
    .map(({ object }) => {
      const claim = readPassSecret(object);
      const namespace = claim.namespace || "default";
      return {
        ...claim,
        namespace,
        secret: { ...claim.secret, namespace: claim.secret.namespace || namespace },
      };
    });
}

function notFound(
  views: readonly AccessView[],
  wanted: { name: string; namespace: string | undefined },
): string {
  const claims = views.flatMap(claimsOf);
  const namesake = claims.find(({ name }) => name === wanted.name);
  const names = claims.map(({ name }) => name);
  const advice = namesake
    ? `-n is the PassSecret's own namespace, ${namesake.namespace}`
    : didYouMean(wanted.name, names, "check -f and --clusters");
  return `no known source sends a PassSecret "${wanted.name}": ${advice}`;
}

function entriesOf({ keys }: PassSecret): string[] {
  return keys.flatMap(({ path }) => storePathOf(path) ?? []);
}

function describeClaim({ namespace, name, secret }: PassSecret): string {
  return `PassSecret ${namespace}/${name} (Secret ${secret.namespace}/${secret.name})`;
}

/** Each subject once, under the first of these ways that is open to it. */
function routesInto(
  graph: AccessGraph,
  claims: readonly PassSecret[],
  copies: readonly PassSecret[],
  { homes, tenants }: SecretReaders,
): Found[] {
  const authoring = {
    action: "has the operator copy the entries",
    assumption: "it can read a Secret somewhere",
  };
  const ways: Found[] = [
    ...claims.flatMap(({ secret }) => secretReaders(graph, secret)),
    ...[...homes, ...tenants]
      .flatMap((namespace) =>
        writersOf(graph, { group: PASS_SECRET_GROUP, resource: "passsecrets", namespace }, authoring),
      )
      .map((route): Found => ({ way: "passsecret", route })),
    ...copies
      .flatMap(({ secret }) => secretReaders(graph, secret))
      .map(({ route }): Found => ({ way: "copy", route })),
    // The operator's private key is a Secret in its namespace, under a name that the sources need not show.
    ...homes
      .flatMap((namespace) => secretReaders(graph, { namespace, name: "" }))
      .map(({ route }): Found => ({ way: "operator", route })),
    ...grantWriters(graph).map((route): Found => ({ way: "grant", route })),
  ];
  return [...new Map(ways.toReversed().map((found) => [found.route.subject.id, found])).values()];
}

function recipientsOf(path: string, store: Store): Recipient[] {
  const entry = store.entries.get(path);
  if (!entry) return [];
  const { readers, extra, undecided } = compareRecipients(entry, store);
  return [
    ...readers.map((reader) => ({
      entry: path,
      keyId: reader.keyId,
      name: reader.owner ?? reader.listed?.id,
      note: extra.includes(reader) ? "not in .gpg-id" : undefined,
      ...(reader.listed?.at ?? entry.at),
    })),
    ...undecided.map(({ id, at }) => ({ entry: path, name: id, note: "listed, with an unknown key", ...at })),
  ];
}

function unseenOn({ rbac }: AccessView, claims: readonly PassSecret[]): string[] {
  return [...new Set(claims.flatMap(({ secret }) => missingRolesIn(rbac, secret.namespace)))];
}

function unseenIn(path: string, stores: readonly Store[]): string[] {
  const entries = stores.flatMap((store): StoreEntry | [] => store.entries.get(path) ?? []);
  if (entries.length === 0) return [`the recipients of ${path}, which is in no store among the sources`];
  const isOpaque = entries.some(({ recipients }) => !recipients || recipients.hidden > 0);
  return isOpaque ? [`the recipients of ${path} that its ciphertext does not name`] : [];
}
