// The places that declare firewall rules: each destination, and each root with rules of its own.
import { cloudOf } from "../../apis/compute-firewall/cloud.ts";
import { readDeclared, type DeclaredRule } from "../../apis/compute-firewall/declared.ts";
import { isComputeFirewall } from "../../apis/compute-firewall/names.ts";
import { appliedObjects } from "../../apis/ocm/fragments.ts";
import { groupBy } from "../../core/groups.ts";
import { labelOf, type Destination, type Fleet, type Root } from "../../model/fleet.ts";

export interface Declarer {
  readonly label: string;
  /** Names for it that outlast a change: its clusters, or else its label. */
  readonly places: readonly string[];
  readonly clusters: readonly string[];
  /** False for what is sent to no cluster. It is reviewed, but must not pass for a rule that is in force. */
  readonly isLive: boolean;
  readonly declared: readonly DeclaredRule[];
  /** Rules that policies only expect. Their fields are checked, and they decide nothing. */
  readonly expected: readonly DeclaredRule[];
}

const REFERENTS = new Set<unknown>(["Namespace", "ComputeNetwork", "IAMServiceAccount"]);

export function declarersOf(fleet: Fleet): Declarer[] {
  const byPath = groupBy(fleet.roots.filter(cloudOf), labelOf);
  return [
    ...fleet.destinations.flatMap((destination) => destinationDeclarer(destination) ?? []),
    // One module may be listed several times, with the variables of each environment.
    ...[...byPath].flatMap(([path, roots]) =>
      roots.map((root, i) => rootDeclarer(root, i > 0 ? `${path} #${i + 1}` : path)),
    ),
  ];
}

function destinationDeclarer(destination: Destination): Declarer | undefined {
  const { objects, label, clusters } = destination;
  const rules = objects.filter(({ object, intent }) => intent !== "forbidden" && isComputeFirewall(object));
  if (rules.length === 0) return undefined;
  const beside = appliedObjects(objects.filter(({ object }) => REFERENTS.has(object.kind)));
  return {
    label,
    clusters,
    places: clusters.length > 0 ? clusters : [label],
    isLive: destination.isInForce,
    declared: readDeclared(appliedObjects(rules), beside),
    expected: readDeclared(
      rules.filter(({ intent }) => intent === "expected"),
      beside,
    ),
  };
}

function rootDeclarer(root: Root, label: string): Declarer {
  const declared = readDeclared(cloudOf(root)?.objects ?? [], []);
  return { label, clusters: [], places: [label], isLive: true, declared, expected: [] };
}
