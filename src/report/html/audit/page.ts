import { someOf } from "../../../core/words.ts";
import { STANDINGS } from "../../audit/controls.ts";
import type { AuditResult } from "../../../model/results/audit.ts";
import script from "embedded:../browser/audit.ts";
import { cardSection, findingCard } from "../cards.ts";
import { h, type Content } from "../element.ts";
import { page } from "../page.ts";
import { code, figure, filterForm, menu, notice, quantity, quiet, tag, tiles } from "../parts.ts";
import { pack } from "./data.ts";
import { gridsOf, type Grid, type Grids } from "./grid.ts";
import { controlTable, TONES, WORDS } from "./matrix.ts";

/** By the ids that browser/audit.ts draws them under. */
const VIEWS = { policies: "By policy", controls: "By control", causes: "Causes" };

/** The summary and the table of controls are in the file. The browser draws the rest, a page at a time. */
export function auditHtml(result: AuditResult): string {
  const { summary, evidence, clusters, policies } = result;
  const grids = gridsOf(result);
  const count = { ...summary, NotPlaced: summary.notPlaced };
  const [oldest] = clusters.flatMap(({ snapshot }) => snapshot?.takenAt ?? []).toSorted();
  return page({
    command: "audit",
    title: "Policy compliance",
    verdict: { tone: TONES[summary.verdict], text: verdictOf(result) },
    facts: [
      [
        "Scope",
        `${quantity(policies.length, "policy", "policies")}, ${quantity(clusters.length, "cluster")}`,
      ],
      ["Audited at", h("time", {}, evidence.time)],
      ["Oldest snapshot", oldest && h("time", {}, oldest)],
      ["Commit", commitOf(evidence)],
      ["Snapshot digest", evidence.snapshotDigest && code(evidence.snapshotDigest)],
    ],
    body: [
      notices(result),
      tiles(STANDINGS.map((standing) => [WORDS.policies[standing], count[standing], TONES[standing]])),
      quiet("Each policy on each cluster counts once. A cell of a matrix opens the evidence behind it."),
      filters(grids),
      views(controlTable(grids.controls, result, grids.policies.columns)),
      cardSection(
        "Findings in the sources and snapshots",
        result.findings.map((finding) => findingCard(finding)),
      ),
      h(
        "dialog",
        { "aria-labelledby": "detail-title" },
        h("div", { class: "bar" }, h("h2", { id: "detail-title" }), h("button", { id: "close" }, "Close")),
        h("div", { id: "detail" }),
      ),
    ],
    script,
    data: pack(result),
  });
}

function verdictOf({ summary, clusters }: AuditResult): string {
  const count = clusters.filter(({ compliant }) => compliant === summary.verdict).length;
  if (count === 0) return summary.verdict;
  return `${summary.verdict} on ${figure(count)} of ${quantity(clusters.length, "cluster")}`;
}

function commitOf({ commit, uncommittedChanges }: AuditResult["evidence"]): Content {
  return commit ? [code(commit), uncommittedChanges && [" ", tag("with uncommitted changes")]] : "not in Git";
}

function notices({ summary, clusters }: AuditResult): Content {
  const unread = clusters.filter(({ unreachable }) => unreachable !== undefined).map(({ name }) => name);
  return [
    !summary.complete &&
      notice(
        "unknown",
        "This audit is incomplete.",
        "Policies may be missing from it, so no control is shown as passed.",
      ),
    unread.length > 0 &&
      notice("unknown", `${quantity(unread.length, "cluster")} could not be read:`, someOf(unread, 10)),
    h(
      "noscript",
      {},
      notice(
        "info",
        "Scripts are off.",
        "Open this file in a browser that allows them to see each cluster and cause.",
      ),
    ),
  ];
}

function filters({ policies, controls }: Grids): Content {
  const choices = ({ columns }: Grid): [string, string][] =>
    columns.map(({ index, label, title }) => [String(index), `${label} ${title}`.trim()]);
  return filterForm({ label: "Cluster", placeholder: "Part of a name" }, [
    menu("policy", "Policy", choices(policies)),
    menu("control", "Control", choices(controls)),
    menu(
      "standing",
      "Verdict",
      STANDINGS.map((standing) => [standing, WORDS.policies[standing]]),
    ),
  ]);
}

function views(controls: Content): Content {
  const entries = Object.entries(VIEWS);
  const tabs = entries.map(([value, label], i) =>
    h("label", {}, h("input", { type: "radio", name: "view", value, checked: i === 0 }), label),
  );
  return [
    h("div", { id: "views", role: "radiogroup", "aria-label": "View", hidden: true }, tabs),
    entries.map(([id, title]) =>
      h(
        "section",
        { id, class: "view", hidden: id !== "controls" },
        h("h2", {}, title),
        id === "controls" && h("div", { id: "control-table" }, controls),
        h("div", { class: "items" }),
        h(
          "nav",
          { class: "pager", "aria-label": `${title}: pages`, hidden: true },
          h("button", { "data-step": -1 }, "Previous"),
          h("span", { role: "status" }),
          h("button", { "data-step": 1 }, "Next"),
        ),
      ),
    ),
  ];
}
