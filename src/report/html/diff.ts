import { writeJson } from "../../core/json.ts";
import { formatPath, type Value } from "../../core/value.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import {
  type Change,
  type ComparedSide,
  type DiffResult,
  type Hop,
  type Level,
} from "../../model/results/diff.ts";
import { verdictOf } from "../diff/wording.ts";
import script from "embedded:./browser/cards.ts";
import { card, cardSection, detailList, facetMenu, findingCard, stepList } from "./cards.ts";
import { chainFigure } from "./chain.ts";
import { h, type Content, type Element } from "./element.ts";
import { page } from "./page.ts";
import {
  badge,
  code,
  figure,
  filterForm,
  labelled,
  names,
  notice,
  place,
  section,
  table,
  tag,
  tiles,
  type Tone,
} from "./parts.ts";

const TONES: Readonly<Record<Level, Tone>> = { high: "bad", medium: "warn", low: "info" };

export function diffHtml(result: DiffResult): string {
  const { base, head, summary, findings, unreadFiles, otherFiles } = result;
  const changes = result.changes.map(changeCard);
  const cardsOf = (list: readonly CheckFinding[], effect: string): Element[] =>
    list.map((finding) => findingCard(finding, { area: "findings", effect }));
  const introduced = cardsOf(findings.introduced, "introduced");
  const resolved = cardsOf(findings.resolved, "resolved");
  const cards = [...changes, ...introduced, ...resolved];
  return page({
    command: "diff",
    title: "What this change means",
    verdict: { tone: toneOf(result), text: headline(result) },
    facts: [
      ["Base", sideName(base)],
      ["Head", sideName(head)],
      [
        "Clusters changed",
        summary.clusters && `${figure(summary.clusters.changed)} of ${figure(summary.clusters.total)}`,
      ],
    ],
    body: [
      [gapNotice("base", base), gapNotice("head", head)],
      tiles([
        ["High", summary.high, "bad"],
        ["Medium", summary.medium, "warn"],
        ["Low", summary.low, "info"],
        ["Not evaluated", summary.unknown, "unknown"],
        ["New findings", introduced.length, "warn"],
      ]),
      cards.length > 0 &&
        filterForm({ label: "Search", placeholder: "Subject, file, cluster…" }, [
          facetMenu("severity", "Severity", cards),
          facetMenu("area", "Area", cards),
          facetMenu("effect", "Effect", cards),
        ]),
      cardSection("Changes", changes),
      cardSection("Findings introduced", introduced),
      cardSection("Findings resolved", resolved),
      otherFiles.length > 0 && section("Edited, and no change points to them", names("file", otherFiles)),
      unreadFiles.length > 0 && section("Changed, but part of no source", names("file", unreadFiles)),
    ],
    script,
  });
}

function isComplete({ base, head, summary }: DiffResult): boolean {
  return base.coverage === "complete" && head.coverage === "complete" && summary.unknown === 0;
}

function toneOf(result: DiffResult): Tone {
  const { summary, findings } = result;
  if (summary.high > 0 || findings.introduced.some(({ severity }) => severity === "error")) return "bad";
  if (!isComplete(result)) return "unknown";
  if (summary.medium > 0 || findings.introduced.length > 0) return "warn";
  return summary.low > 0 ? "info" : "good";
}

function headline(result: DiffResult): string {
  const isUnsaid = !isComplete(result) && result.summary.unknown === 0;
  return `${verdictOf(result)}${isUnsaid ? "; the sources were not fully evaluated" : ""}`;
}

function sideName({ name, commit }: ComparedSide): Content {
  return [name, commit && [" ", code(commit)]];
}

function gapNotice(side: string, { coverage }: ComparedSide): Content {
  if (coverage === "complete") return undefined;
  const title =
    coverage === "none" ? `Nothing of the ${side} was evaluated.` : `Part of the ${side} was not evaluated.`;
  return notice("unknown", title, "There may be more changes than this page shows.");
}

function changeCard(change: Change): Element {
  const { severity, area, effect, chain = [], fields = [] } = change;
  const tone = effect === "unknown" ? "unknown" : TONES[severity];
  const fieldRows = fields.map(({ path, before, after }) => [
    code(formatPath(path)),
    shown(before),
    shown(after),
  ]);
  return card(
    tone,
    { severity, area, effect },
    h(
      "p",
      { class: "meta" },
      [badge(TONES[severity], severity), " ", tag(area), " "],
      effect === "unknown" ? badge("unknown", "not evaluated") : tag(effect),
      [" ", place(change), change.side === "base" && [" ", tag("line in the base")]],
    ),
    h("h3", {}, change.message),
    chain.length > 0 && route(chain),
    detailList(change.details),
    fieldRows.length > 0 && table(["Field", "Before", "After"], fieldRows),
    labelled("Where", change.where),
    !change.where.includes(change.clusters.join(", ")) && names("cluster", change.clusters),
    labelled("Fix", change.hint),
  );
}

function route(hops: readonly Hop[]): Content {
  const drawing = chainFigure({
    subjects: hops.map(({ subject }) => subject),
    prize: "cluster-admin",
    assumed: hops.map(({ assumption }) => assumption !== undefined),
  });
  const steps = hops.map((hop) => ({
    ...hop,
    message: `${hop.subject} ${hop.action}${hop.becomes ? `, and so acts as ${hop.becomes}` : ""}`,
  }));
  return [drawing, stepList(steps)];
}

function shown(value: Value | undefined): Content {
  if (value === undefined) return h("i", {}, "absent");
  const lines = writeJson(value).split("\n");
  return lines.map((line) => h("code", { class: "line" }, line));
}
