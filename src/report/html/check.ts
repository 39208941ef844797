import type { CheckResult, RootCoverage } from "../../model/results/check.ts";
import { resultLine } from "../check/wording.ts";
import script from "embedded:./browser/cards.ts";
import { cardSection, facetMenu, findingCard } from "./cards.ts";
import type { Content } from "./element.ts";
import { page } from "./page.ts";
import {
  badge,
  code,
  figure,
  filterForm,
  folded,
  labelled,
  quantity,
  quiet,
  section,
  table,
  tiles,
  type Tone,
} from "./parts.ts";

const STATUS_TONES = { failed: "bad", partial: "unknown", complete: "good" } as const;

export function checkHtml(result: CheckResult): string {
  const { summary, roots } = result;
  const open = result.findings.map((finding) => findingCard(finding));
  const waived = result.waived.map((finding) =>
    findingCard(finding, {}, labelled(`Waived until ${finding.waiver.until}`, finding.waiver.reason)),
  );
  const baselined = result.baselined.map((finding) => findingCard(finding));
  const cards = [...open, ...waived, ...baselined];
  return page({
    command: "check",
    title: "Mistakes and risks",
    verdict: { tone: toneOf(result), text: resultLine(result) },
    facts: [
      ["Roots", figure(roots.length)],
      ["Objects", figure(roots.reduce((sum, { objects }) => sum + objects, 0))],
      ["Coverage", summary.coverage],
    ],
    body: [
      tiles([
        ["Errors", summary.error, "bad"],
        ["Warnings", summary.warning, "warn"],
        ["Notes", summary.info, "info"],
        ["Roots with gaps", roots.filter(({ status }) => status !== "complete").length, "unknown"],
        ["Set aside", waived.length + baselined.length, "none"],
      ]),
      cards.length > 0 &&
        filterForm({ label: "Search", placeholder: "Subject, file, cluster…" }, [
          facetMenu("severity", "Severity", cards),
          facetMenu("rule", "Rule", cards),
        ]),
      cardSection("Findings", open),
      cardSection("Waived", waived),
      cardSection("Baselined", baselined),
      coverage(result),
    ],
    script,
  });
}

function toneOf({ summary }: CheckResult): Tone {
  if (summary.error > 0) return "bad";
  if (summary.coverage !== "complete") return "unknown";
  return summary.warning > 0 ? "warn" : "good";
}

function coverage({ roots, skipped }: CheckResult): Content {
  const rank = ({ status }: RootCoverage): number => Object.keys(STATUS_TONES).indexOf(status);
  const rows = roots
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ status, path, kind, objects, reasons }) => [
      badge(STATUS_TONES[status], status),
      code(path),
      kind,
      figure(objects),
      reasons.join("; "),
    ]);
  return section(
    "What was analysed",
    rows.length > 0
      ? table(["Status", "Root", "Kind", "Objects", "Gaps"], rows)
      : quiet("No source was found."),
    skipped.map(({ reason, files }) =>
      folded(`${quantity(files.length, "file")} skipped: ${reason}`, quiet(files.join(", "))),
    ),
  );
}
