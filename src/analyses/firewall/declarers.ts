// The places that declare firewall rules: each destination, and each root with rules of its own.
import { cloudOf } from "../../apis/compute-firewall/cloud.ts";
import { readDeclared, type DeclaredRule } from "../../apis/compute-firewall/declared.ts";
import { isComputeFirewall } from "../../apis/compute-firewall/names.ts";
import { appliedObjects } from "../../apis/ocm/fragments.ts";
import { orNothing } from "../../core/files.ts";
import type { Finding } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import type { Destination, Fleet, Root } from "../../model/fleet.ts";
import type { Gap } from "../../model/gap.ts";
import { gapsOf } from "../../model/rendered.ts";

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
  readonly gaps: readonly Gap[];
}

const REFERENTS = new Set<unknown>(["Namespace", "ComputeNetwork", "IAMServiceAccount"]);

export function declarersOf(fleet: Fleet): Declarer[] {
  const byPath = groupBy(fleet.roots.filter(cloudOf), ({ path }) => path);
  return [
    ...fleet.destinations.flatMap((destination) => destinationDeclarer(destination, fleet) ?? []),
    // One module may be listed several times, with the variables of each environment.
    ...[...byPath].flatMap(([path, roots]) =>
      roots.map((root, i) => rootDeclarer(root, i > 0 ? `${path} #${i + 1}` : path)),
    ),
  ];
}

function destinationDeclarer(destination: Destination, fleet: Fleet): Declarer | undefined {
  const { objects, label, clusters } = destination;
  const rules = objects.filter(({ object, intent }) => intent !== "forbidden" && isComputeFirewall(object));
  if (rules.length === 0) return undefined;
  const beside = appliedObjects(objects.filter(({ object }) => REFERENTS.has(object.kind)));
  const own = new Set(rules.map(({ root }) => root));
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
    gaps: fleet.roots.filter(({ path }) => own.has(path)).flatMap(gapsOf),
  };
}

function rootDeclarer(root: Root, label: string): Declarer {
  const declared = readDeclared(cloudOf(root)?.objects ?? [], []);
  return { label, clusters: [], places: [label], isLive: true, declared, expected: [], gaps: gapsOf(root) };
}

/** What is unknown in the roots that give no rule, yet may hold some for any network. */
export function strayGaps(fleet: Fleet, declarers: readonly Declarer[]): Finding[] {
  const counted = new Set(declarers.flatMap(({ declared, gaps }) => (declared.length > 0 ? gaps : [])));
  const mentionsRules = ({ inputs, files }: Root): boolean =>
    [...inputs].some((path) => /firewall/i.test(orNothing(() => files.read(path).text) ?? ""));
  const doubtful = fleet.roots.filter(
    (root) => root.status !== "complete" && (cloudOf(root) || mentionsRules(root)),
  );
  // A rule that cannot be read may be of any network, even where its neighbours are of one.
  const unread = new Set(
    fleet.roots
      .flatMap((root) => cloudOf(root)?.gaps ?? [])
      .filter(({ rule }) => rule.startsWith("terraform/")),
  );
  return [
    ...fleet.findings.filter(({ severity }) => severity === "error"),
    ...doubtful.flatMap(gapsOf).filter((gap) => !counted.has(gap) || unread.has(gap)),
  ];
}
