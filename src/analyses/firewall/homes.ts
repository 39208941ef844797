// The places that declare firewall rules: each destination, and each root with rules of its own.
import type { Finding } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import { readDeclared, type Declared } from "../../apis/compute-firewall/declared.ts";
import { isComputeFirewall } from "../../apis/compute-firewall/names.ts";
import { appliedObjects } from "../../apis/ocm/fragments.ts";
import { addsClusters } from "../../apis/ocm/placement/deliveries.ts";
import { orNothing } from "../../engine/discover/repository.ts";
import type { Destination, Fleet, Root } from "../../model/fleet.ts";
import { gapsOf } from "../../engine/deliver/destination.ts";

export interface Home {
  readonly label: string;
  /** Names for it that outlast a change: its clusters, or else its label. */
  readonly places: readonly string[];
  readonly clusters: readonly string[];
  /** False for what is sent to no cluster. It is reviewed, but must not pass for a rule that is in force. */
  readonly isLive: boolean;
  readonly declared: readonly Declared[];
  /** Rules that policies only expect. Their fields are checked, and they decide nothing. */
  readonly expected: readonly Declared[];
  readonly gaps: readonly Finding[];
}

const REFERENTS = new Set<unknown>(["Namespace", "ComputeNetwork", "IAMServiceAccount"]);

export function homesOf(fleet: Fleet): Home[] {
  const byPath = groupBy(
    fleet.roots.filter(({ cloud }) => cloud),
    ({ path }) => path,
  );
  return [
    ...fleet.destinations.flatMap((destination) => destinationHome(destination, fleet) ?? []),
    // One module may be listed several times, with the variables of each environment.
    ...[...byPath].flatMap(([path, roots]) =>
      roots.map((root, i) => rootHome(root, i > 0 ? `${path} #${i + 1}` : path)),
    ),
  ];
}

function destinationHome(destination: Destination, fleet: Fleet): Home | undefined {
  const { objects, label, clusters, deliveries } = destination;
  const rules = objects.filter(({ object, intent }) => intent !== "forbidden" && isComputeFirewall(object));
  if (rules.length === 0) return undefined;
  const beside = appliedObjects(objects.filter(({ object }) => REFERENTS.has(object.kind)));
  const isPlaced =
    deliveries.length === 0 || deliveries.some(({ policy }) => policy.routes.some(addsClusters));
  const own = new Set(rules.map(({ root }) => root));
  return {
    label,
    clusters,
    places: clusters.length > 0 ? clusters : [label],
    isLive: fleet.clusters ? clusters.length > 0 : isPlaced,
    declared: readDeclared(appliedObjects(rules), beside),
    expected: readDeclared(
      rules.filter(({ intent }) => intent === "expected"),
      beside,
    ),
    gaps: fleet.roots.filter(({ path }) => own.has(path)).flatMap(gapsOf),
  };
}

function rootHome(root: Root, label: string): Home {
  const declared = readDeclared(root.cloud?.objects ?? [], []);
  return { label, clusters: [], places: [label], isLive: true, declared, expected: [], gaps: gapsOf(root) };
}

/** What is unknown in the roots that give no rule, yet may hold some for any network. */
export function strayGaps(fleet: Fleet, homes: readonly Home[]): Finding[] {
  const counted = new Set(homes.flatMap(({ declared, gaps }) => (declared.length > 0 ? gaps : [])));
  const mentionsRules = ({ inputs, context }: Root): boolean =>
    [...inputs].some((path) => /firewall/i.test(orNothing(() => context.files.read(path).text) ?? ""));
  const doubtful = fleet.roots.filter(
    (root) => root.status !== "complete" && (root.cloud || mentionsRules(root)),
  );
  // A rule that cannot be read may be of any network, even where its neighbours are of one.
  const unread = new Set(
    fleet.roots
      .flatMap(({ cloud }) => cloud?.unknowns ?? [])
      .filter(({ rule }) => rule.startsWith("terraform/")),
  );
  return [
    ...fleet.findings.filter(({ severity }) => severity === "error"),
    ...doubtful.flatMap(gapsOf).filter((gap) => !counted.has(gap) || unread.has(gap)),
  ];
}
