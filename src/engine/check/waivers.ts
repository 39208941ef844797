import { findingAt } from "../../core/finding.ts";
import { objectId } from "../../core/identity.ts";
import { didYouMean } from "../../core/suggest.ts";
import { counted } from "../../core/words.ts";
import type { Fleet, Waiver } from "../../model/fleet.ts";
import type { CheckFinding, WaivedFinding } from "../../model/results/check.ts";
import type { RuleInfo } from "../../model/rule.ts";

const EXPIRED: RuleInfo = {
  id: "waiver/expired",
  severity: "warning",
  title: "A waiver has expired",
  explanation:
    "A waiver holds to the end of its `until` day, in UTC. After that its findings are reported again.",
  fix: "Fix the findings and remove the waiver, or review it and set a later day.",
  nist: ["CA-5"],
};

const STALE: RuleInfo = {
  id: "waiver/stale",
  severity: "warning",
  title: "A waiver matches no finding",
  explanation:
    "It is misspelt, or its finding is gone and it would silently excuse the next one. It is a note when some sources were not fully analysed, since the finding may be in those.",
  fix: "Remove the waiver, or correct its rule, object or file.",
  nist: ["CA-5"],
};

export const WAIVER_RULES = [EXPIRED, STALE];

interface Waived {
  readonly open: readonly CheckFinding[];
  readonly waived: readonly WaivedFinding[];
  /** About the waivers themselves. Neither a waiver nor a baseline can set these aside. */
  readonly notices: readonly CheckFinding[];
}

export function applyWaivers(findings: readonly CheckFinding[], fleet: Fleet, now: Date): Waived {
  const today = now.toISOString().slice(0, 10);
  const current = fleet.waivers.filter(({ until }) => until >= today);
  const [open, waived]: [CheckFinding[], WaivedFinding[]] = [[], []];
  for (const finding of findings) {
    const waiver = current.find((each) => isWaivedBy(each, finding));
    if (waiver) waived.push({ ...finding, waiver: { reason: waiver.reason, until: waiver.until } });
    else open.push(finding);
  }
  const notices = fleet.waivers.flatMap((waiver) => {
    const count = findings.filter((finding) => isWaivedBy(waiver, finding)).length;
    if (!current.includes(waiver)) return [expired(waiver, count)];
    return count > 0 ? [] : [stale(waiver, open, fleet)];
  });
  return { open, waived, notices };
}

export function isWaivedBy({ rule, object, file }: Waiver, finding: CheckFinding): boolean {
  if (rule !== finding.rule) return false;
  const isInFile =
    file === undefined || file === "." || file === finding.file || finding.file.startsWith(`${file}/`);
  const id = finding.object && objectId(finding.object);
  return isInFile && (object === undefined || object.toLowerCase() === id?.toLowerCase());
}

function named({ rule, object, file }: Waiver): string {
  return `the waiver of ${rule} for ${object ?? file}`;
}

function expired(waiver: Waiver, count: number): CheckFinding {
  const message = `${named(waiver)} ended on ${waiver.until}, and covered ${counted(count, "finding")}`;
  const hint = count > 0 ? "fix what it covered, or review it and set a later day" : "remove it";
  return {
    ...findingAt("warning", waiver.origin(["until"]), { rule: EXPIRED.id, message, hint }),
    roots: [],
    clusters: [],
  };
}

function stale(waiver: Waiver, open: readonly CheckFinding[], fleet: Fleet): CheckFinding {
  const objects = open
    .filter(({ rule }) => rule === waiver.rule)
    .flatMap(({ object }) => (object ? objectId(object) : []));
  const [kind, ...rest] = (waiver.object ?? "").split("/");
  const qualified = objects.find((id) => id.startsWith(`${kind}/`) && id.endsWith(`/${rest.at(-1)}`));
  const otherRules = open.map(({ rule }) => rule).filter((rule) => rule !== waiver.rule);
  const hint = didYouMean(
    qualified ?? waiver.object ?? "",
    objects,
    didYouMean(waiver.rule, otherRules, "remove it"),
  );
  const isCertain = isWhole(fleet);
  const problem = { rule: STALE.id, message: `${named(waiver)} matches no finding`, hint };
  return {
    ...findingAt(isCertain ? "warning" : "info", waiver.origin([]), problem),
    roots: [],
    clusters: [],
  };
}

/** Whether every source was read, in full and for every cluster. */
function isWhole({ roots, destinations, clusters, inventory }: Fleet): boolean {
  return (
    clusters?.length === inventory?.length &&
    roots.every(({ status }) => status === "complete") &&
    destinations.every((destination) => destination.isComplete || destination.clusters.length === 0)
  );
}
