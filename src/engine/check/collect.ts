import { noticeSignals } from "../../adapters/early-exit.ts";
import { findingAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { formatPosition, type Sourced } from "../../core/origin.ts";
import type { ValueMap } from "../../core/value.ts";
import type { LoadedFleet } from "../../model/features.ts";
import { objectsIn, type Fleet, type Root } from "../../model/fleet.ts";
import { gapAt, type Unseen } from "../../model/gap.ts";
import type { CheckFinding, Related } from "../../model/results/check.ts";
import { isNeeded } from "../../model/row.ts";
import type { Hit } from "../../model/rule-group.ts";
import type { Evidence } from "../../model/rule.ts";
import { withStatus } from "../discover/root.ts";
import { reportedGap } from "../gaps.ts";

interface Collected {
  /** Everything that rendering and the rules found, still repeated for each root and destination. */
  readonly findings: readonly CheckFinding[];
  /** Partial also where a rule could not judge something. */
  readonly roots: readonly Root[];
}

export async function collectFindings(fleet: LoadedFleet): Promise<Collected> {
  const read: CheckFinding[] = [
    ...fleet.findings.map((finding) => ({ ...finding, roots: [], clusters: [] })),
    ...fleet.roots.flatMap((root) => renderingFindings(root, fleet)),
  ];
  const { found: judged, unjudged } = await ruleFindings(fleet);
  return {
    findings: [...read, ...gapsAtDestinations(fleet, read), ...judged],
    roots: fleet.roots.map((root) => {
      const own = [...unjudged]
        .filter(([{ roots }]) => roots.includes(root.path))
        .map(([finding, unseen]) => gapAt(finding, finding, unseen));
      return own.length > 0 ? withStatus({ ...root, gaps: [...root.gaps, ...own] }, fleet.features) : root;
    }),
  };
}

async function ruleFindings(
  fleet: LoadedFleet,
): Promise<{ found: CheckFinding[]; unjudged: Map<CheckFinding, Unseen> }> {
  const found: CheckFinding[] = [];
  const unjudged = new Map<CheckFinding, Unseen>();
  const present = objectsIn(fleet);
  let known: Map<ValueMap, Provenance> | undefined;
  const provenanceOf: ProvenanceOf = ({ object }) =>
    (known ??= indexProvenance(fleet)).get(object) ?? { roots: new Set(), clusters: [] };
  const note = (hit: Hit): void => {
    const [finding, unseen] = [locate(hit, provenanceOf), hit.violation.gap];
    found.push(
      unseen ? { ...finding, ...reportedGap(gapAt(finding, finding, unseen), fleet.features) } : finding,
    );
    if (unseen) unjudged.set(finding, unseen);
  };
  const { deliverers, analyses } = fleet.features;
  for (const row of [...deliverers, ...analyses].filter((each) => isNeeded(each, present))) {
    for (const group of (await row.load()).groups ?? []) {
      for await (const hits of group.run(fleet)) {
        hits.forEach(note);
        await noticeSignals();
      }
    }
  }
  return { found, unjudged };
}

function renderingFindings(
  { path, findings, gaps, environment }: Root,
  { features }: LoadedFleet,
): CheckFinding[] {
  const inRoot = (finding: Finding): CheckFinding => ({
    ...finding,
    roots: [path],
    clusters: [],
    ...(environment && { environments: [environment.name] }),
  });
  return [...findings.map(inRoot), ...gaps.map((part) => inRoot(reportedGap(part, features)))];
}

/** Some gaps arise only where a shipment arrives, and so belong to no root. */
function gapsAtDestinations(
  { destinations, features }: LoadedFleet,
  reported: readonly Finding[],
): CheckFinding[] {
  const keyOf = (finding: Finding): string => `${formatPosition(finding)} ${finding.rule}`;
  const known = new Set(reported.map(keyOf));
  return destinations.flatMap(({ gaps, clusters }) =>
    gaps
      .filter((gap) => !known.has(keyOf(gap)))
      .map((gap) => ({ ...reportedGap(gap, features), roots: [], clusters })),
  );
}

/** Where an object comes from and goes to. */
interface Provenance {
  readonly roots: Set<string>;
  readonly clusters: (readonly string[])[];
}

function indexProvenance({ roots, destinations }: Fleet): Map<ValueMap, Provenance> {
  const index = new Map<ValueMap, Provenance>();
  const note = (object: ValueMap, root: string): Provenance => {
    const known = index.get(object) ?? { roots: new Set(), clusters: [] };
    index.set(object, known);
    known.roots.add(root);
    return known;
  };
  for (const { objects, path } of roots) objects.forEach(({ object }) => note(object, path));
  for (const { objects, clusters } of destinations)
    objects.forEach(({ object, root }) => note(object, root).clusters.push(clusters));
  return index;
}

type ProvenanceOf = (source: Sourced) => Provenance;

function locate({ rule, violation, destination }: Hit, provenanceOf: ProvenanceOf): CheckFinding {
  const { source, path, message, hint, severity = rule.severity, related = [] } = violation;
  const { kind, namespace, name } = identityOf(source.object);
  return {
    ...findingAt(severity, source.origin(path), { rule: rule.id, message, hint }),
    ...(kind ? { object: { kind, namespace, name } } : {}),
    roots: "root" in source ? [String(source.root)] : [...provenanceOf(source).roots],
    ...("environment" in source && { environments: [String(source.environment)] }),
    clusters: destination?.clusters ?? provenanceOf(source).clusters.flat(),
    ...(violation.subjects && { subjects: violation.subjects }),
    ...(related.length > 0 ? { related: related.map(locateEvidence) } : {}),
  };
}

function locateEvidence({ message, subject, source, path = [], assumption }: Evidence): Related {
  return { message, ...(subject && { subject }), ...source?.origin(path), ...(assumption && { assumption }) };
}
