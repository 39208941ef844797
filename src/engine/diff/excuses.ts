// A change cannot excuse itself: a new waiver, baseline entry or dropped source is as severe as what it hides.
import { groupBy } from "../../core/groups.ts";
import { startOf } from "../../core/origin.ts";
import { counted } from "../../core/words.ts";
import type { RawChange } from "../../model/diff/raw-change.ts";
import { both, on, opposite, type Blame, type Both, type SideName } from "../../model/diff/sides.ts";
import type { Fleet, Waiver } from "../../model/fleet.ts";
import { isRiskyGap, type CheckFinding, type CheckResult } from "../../model/results/check.ts";
import { LEVELS, type Level } from "../../model/results/diff.ts";
import { addedEntries, baselineIn, type Baseline } from "../check/baseline.ts";
import { allRules } from "../check/catalogue.ts";
import { isWaivedBy } from "../check/waivers.ts";
import { textOf } from "./changed-files.ts";
import { isConfigUnread } from "./config.ts";
import type { DroppedSource } from "./dropped.ts";
import type { Side } from "./sides.ts";

interface Request {
  readonly sides: Both<Side>;
  readonly changed: ReadonlySet<string>;
  readonly blame: Blame;
  /** All that `check` says of the head. */
  readonly head: CheckResult;
}

type Hidden = Pick<CheckFinding, "rule" | "severity" | "unknown" | "harmless">;
type Rank = (hidden: readonly Hidden[]) => Level;

export async function excuses(request: Request): Promise<RawChange[]> {
  const { sides, changed } = request;
  const waivers = editedWaivers(both((side) => sides[side].fleet));
  const baselines = [...changed]
    .map((file) => ({ file, entries: newEntries(file, sides) }))
    .filter(({ entries }) => entries.length > 0);
  if (waivers.length + baselines.length + sides.head.dropped.length === 0) return [];
  const rules = new Map((await allRules(sides.head.fleet.features)).map((rule) => [rule.id, rule]));
  const levelOf = (hidden: Hidden): Level => {
    if (hidden.severity === "info") return "low";
    // Rules that a security benchmark lists are about a live risk, and not a matter of style.
    return hidden.severity === "error" || hidden.unknown || rules.get(hidden.rule)?.cis ? "high" : "medium";
  };
  const rank: Rank = (hidden) =>
    LEVELS.find((level) => hidden.some((each) => levelOf(each) === level)) ?? "low";
  return [
    ...waivers.map(({ side, waiver }) => {
      const hidden = request.head.waived.filter((finding) => isWaivedBy(waiver, finding));
      // One that hides nothing yet stands ready to hide whatever its rule finds.
      const rule = { rule: waiver.rule, severity: rules.get(waiver.rule)?.severity ?? "info" };
      return waiverChange(side, waiver, side === "head" ? rank(hidden.length > 0 ? hidden : [rule]) : "low");
    }),
    ...baselines.flatMap(({ file, entries }) => baselineChanges(file, entries, request, rank)),
    ...sides.head.dropped.map((source) => droppedSource(source, request, rank)),
  ];
}

function targetOf({ rule, object, file }: Waiver): string {
  return `${rule} for ${[object, file].filter(Boolean).join(" in ")}`;
}

/** Those that are new or last longer, and those that are gone. A config that cannot be read has said so. */
function editedWaivers(fleets: Both<Fleet>): { side: SideName; waiver: Waiver }[] {
  if (isConfigUnread(fleets)) return [];
  return (["head", "base"] as const).flatMap((side) => {
    const others = groupBy(fleets[opposite(side)].waivers, targetOf);
    const isMatched = (waiver: Waiver): boolean =>
      (others.get(targetOf(waiver)) ?? []).some(({ until }) => side === "base" || until >= waiver.until);
    return fleets[side].waivers.filter((waiver) => !isMatched(waiver)).map((waiver) => ({ side, waiver }));
  });
}

function waiverChange(side: SideName, waiver: Waiver, severity: Level): RawChange {
  return {
    area: "object",
    effect: "changed",
    severity,
    subject: `Waiver/${waiver.rule}`,
    message: `The rule ${targetOf(waiver)} is ${side === "head" ? `now waived until ${waiver.until}` : "no longer waived"}`,
    at: on(side, waiver.origin([])),
  };
}

/** A baseline may have any name, so it is known by its content. */
function newEntries(file: string, sides: Both<Side>): Baseline {
  const after = baselineIn(textOf(sides.head, file));
  return after.length > 0 ? addedEntries(baselineIn(textOf(sides.base, file)), after) : [];
}

function baselineChanges(
  file: string,
  entries: Baseline,
  { sides, head, blame }: Request,
  rank: Rank,
): RawChange[] {
  const gaps = new Set([...head.findings, ...head.baselined].filter(isRiskyGap).map(({ rule }) => rule));
  const lines = (textOf(sides.head, file) ?? "").split("\n");
  return [...groupBy(entries, ({ rule }) => rule)].map(([rule, same]) => {
    const line = lines.findIndex((text) => text.includes(same[0].fingerprint)) + 1;
    const hidden = same.map(({ severity }): Hidden =>
      gaps.has(rule) ? { rule, severity: "warning", unknown: true } : { rule, severity },
    );
    return {
      area: "object",
      effect: "changed",
      severity: rank(hidden),
      subject: file,
      message: `${file} now accepts ${counted(same.length, "more finding")} of ${rule}`,
      at: line > 0 ? on("head", { file, line, column: 1 }) : blame.firstEdit(file),
      details: same.map(({ about, message }) => ({ message: `${about}: ${message}` })),
    };
  });
}

function droppedSource({ path, roots }: DroppedSource, { head, blame }: Request, rank: Rank): RawChange {
  const hidden = [...head.findings, ...head.baselined].filter((finding) =>
    finding.roots.some((root) => roots.includes(root)),
  );
  return {
    area: "object",
    effect: "changed",
    severity: rank(hidden),
    subject: path,
    message: `${path} is no longer among the sources, so later reviews will not read it`,
    at: blame.inConfig([path]) ?? on("head", startOf(path)),
    details: hidden.map((finding) => ({
      message: `hides ${finding.rule}: ${finding.message}`,
      at: on("head", finding),
    })),
    hint: "if nothing deploys it any more, delete it too: what it granted is then listed as lost",
  };
}
