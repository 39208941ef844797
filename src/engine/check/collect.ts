import { noticeSignals } from "../../adapters/early-exit.ts";
import { findingAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { formatPosition, type Sourced } from "../../core/origin.ts";
import type { Evidence } from "../../model/rule.ts";
import type { ValueMap } from "../../core/value.ts";
import type { CheckFinding, Related } from "../../model/results/check.ts";
import { withStatus } from "../discover/root.ts";
import type { Fleet, Root } from "../../model/fleet.ts";
import type { Hit } from "../../model/rule-group.ts";
import { AREAS } from "./areas.ts";

interface Collected {
  /** Everything that rendering and the rules found, still repeated for each root and destination. */
  readonly findings: readonly CheckFinding[];
  /** Partial also where a rule could not judge something. */
  readonly roots: readonly Root[];
}

export async function collectFindings(fleet: Fleet): Promise<Collected> {
  const read: CheckFinding[] = [
    ...fleet.findings.map((finding) => ({ ...finding, roots: [], clusters: [] })),
    ...fleet.roots.flatMap(renderingFindings),
  ];
  const judged = await ruleFindings(fleet);
  const unjudged = judged.filter(({ unknown }) => unknown);
  return {
    findings: [...read, ...gapsAtDestinations(fleet, read), ...judged],
    roots: fleet.roots.map((root) => {
      const own = unjudged.filter(({ roots }) => roots.includes(root.path));
      return own.length > 0 ? withStatus({ ...root, unknowns: [...root.unknowns, ...own] }) : root;
    }),
  };
}

async function ruleFindings(fleet: Fleet): Promise<CheckFinding[]> {
  const found: CheckFinding[] = [];
  const present = kindsIn(fleet);
  let reach: Map<ValueMap, Reach> | undefined;
  const reachOf: ReachOf = ({ object }) =>
    (reach ??= indexReach(fleet)).get(object) ?? { roots: new Set(), clusters: [] };
  for (const { kinds, load } of AREAS) {
    if (kinds && !kinds.some((kind) => present.has(kind))) continue;
    for (const area of (await load()).areas) {
      for await (const hits of area.run(fleet)) {
        hits.forEach((hit) => found.push(locate(hit, reachOf)));
        await noticeSignals();
      }
    }
  }
  return found;
}

function renderingFindings({ path, findings, unknowns }: Root): CheckFinding[] {
  const inRoot = (finding: Finding): CheckFinding => ({ ...finding, roots: [path], clusters: [] });
  return [...findings.map(inRoot), ...unknowns.map((part) => ({ ...inRoot(part), unknown: true as const }))];
}

/** Some unknowns arise only where a policy arrives, and so belong to no root. */
function gapsAtDestinations({ destinations }: Fleet, reported: readonly Finding[]): CheckFinding[] {
  const keyOf = (finding: Finding): string => `${formatPosition(finding)} ${finding.rule}`;
  const known = new Set(reported.map(keyOf));
  return destinations.flatMap(({ gaps, clusters }) =>
    gaps
      .filter((gap) => !known.has(keyOf(gap)))
      .map((gap) => ({ ...gap, roots: [], clusters, unknown: true as const })),
  );
}

function kindsIn({ roots, destinations }: Fleet): Set<unknown> {
  const kinds = new Set<unknown>(roots.map(({ kind }) => kind));
  for (const { objects } of [...roots, ...roots.flatMap(({ cloud }) => cloud ?? []), ...destinations]) {
    for (const { object } of objects) kinds.add(object.kind);
  }
  return kinds;
}

/** Where an object comes from and goes to. */
interface Reach {
  readonly roots: Set<string>;
  readonly clusters: (readonly string[])[];
}

function indexReach({ roots, destinations }: Fleet): Map<ValueMap, Reach> {
  const index = new Map<ValueMap, Reach>();
  const note = (object: ValueMap, root: string): Reach => {
    const reach = index.get(object) ?? { roots: new Set(), clusters: [] };
    index.set(object, reach);
    reach.roots.add(root);
    return reach;
  };
  for (const { objects, path } of roots) objects.forEach(({ object }) => note(object, path));
  for (const { objects, clusters } of destinations)
    objects.forEach(({ object, root }) => note(object, root).clusters.push(clusters));
  return index;
}

type ReachOf = (source: Sourced) => Reach;

function locate({ rule, violation, destination }: Hit, reachOf: ReachOf): CheckFinding {
  const { source, path, message, hint, severity = rule.severity, related = [] } = violation;
  const { kind, namespace, name } = identityOf(source.object);
  return {
    ...findingAt(severity, source.origin(path), { rule: rule.id, message, hint }),
    ...(kind ? { object: { kind, namespace, name } } : {}),
    roots: "root" in source ? [String(source.root)] : [...reachOf(source).roots],
    clusters: destination?.clusters ?? reachOf(source).clusters.flat(),
    ...(violation.subjects && { subjects: violation.subjects }),
    ...(related.length > 0 ? { related: related.map(locateEvidence) } : {}),
    ...(violation.isUnknown ? { unknown: true } : {}),
  };
}

function locateEvidence({ message, subject, source, path = [], assumption }: Evidence): Related {
  return { message, ...(subject && { subject }), ...source?.origin(path), ...(assumption && { assumption }) };
}
