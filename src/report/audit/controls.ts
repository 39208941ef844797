// Regroups an audit by security control, for the reports that auditors read.
import type { AuditedPolicy, AuditResult, Compliance } from "../../model/results/audit.ts";

export interface Control {
  /** Such as `AC-6(1)`; the text as written when it holds no NIST id; empty for policies without a control. */
  readonly id: string;
  /** The first wording that a policy gives after the id. May be empty. */
  readonly title: string;
  /** Indexes into `AuditResult.policies`. */
  readonly policies: readonly number[];
}

export type Standing = Compliance | "NotPlaced";

/** Worst first. */
export const STANDINGS: readonly Standing[] = [
  "NonCompliant",
  "Unknown",
  "Pending",
  "Compliant",
  "NotPlaced",
];

const FAMILIES = "AC|AT|AU|CA|CM|CP|IA|IR|MA|MP|PE|PL|PM|PS|PT|RA|SA|SC|SI|SR";

/** SP 800-53, as in `AC-6`, `ac-06 (01)` and OSCAL's `ac-6.1`; or the Cybersecurity Framework's `PR.DS-1`. */
const NIST_ID = new RegExp(
  // A space may stand for the hyphen only at the very start, or "at 2" in a title would be a control.
  String.raw`(?<![a-z\d.])(${FAMILIES}|(?:GV|ID|PR|DE|RS|RC)\.[a-z]{2})(?:[-_\u2010-\u2015]|(?<=^..) )?(\d\d?)(?!\d)` +
    // An enhancement is a control of its own. A lettered part of a control's statement is not.
    String.raw`(?: ?\((\d\d?)\)|\.(\d\d?)(?!\d))?(?: ?\([a-z]\)|[a-z])?(?![a-z\d])`,
  "gi",
);

function controlsIn(text: string): { id: string; title: string }[] {
  const matches = [...text.matchAll(NIST_ID)];
  if (matches.length === 0) return text.trim() ? [{ id: text.trim(), title: "" }] : [];
  return matches.map((match, i) => {
    const [whole, family = "", number, inBrackets, afterDot] = match;
    const enhancement = inBrackets ?? afterDot;
    const after = text.slice(match.index + whole.length, matches[i + 1]?.index);
    return {
      id: `${family.toUpperCase()}-${Number(number)}${enhancement ? `(${Number(enhancement)})` : ""}`,
      title: titleIn(after),
    };
  });
}

/** The words after an id, without what joins them to it or to the next id. */
function titleIn(text: string): string {
  const words = /[\p{L}(].*[\p{L}\d)]/u.exec(text)?.[0] ?? "";
  return words === "and" ? "" : words.replace(/^\((.*)\)$/, "$1");
}

/** In the order of their ids. Every policy is under at least one. */
export function controlsOf(policies: readonly AuditedPolicy[]): Control[] {
  const controls = new Map<string, { id: string; title: string; policies: number[] }>();
  for (const [index, policy] of policies.entries()) {
    const named = policy.controls.values.flatMap(controlsIn);
    for (const { id, title } of named.length > 0 ? named : [{ id: "", title: "" }]) {
      const control = controls.get(id) ?? { id, title, policies: [] };
      control.title ||= title;
      if (control.policies.at(-1) !== index) control.policies.push(index);
      controls.set(id, control);
    }
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...controls.values()].toSorted((a, b) => Number(!a.id) - Number(!b.id) || compare(a.id, b.id));
}

/** How one cluster stands on a control, from how it stands on each of the control's policies. */
export function controlStanding(
  standings: readonly Standing[],
  { complete }: AuditResult["summary"],
): Exclude<Standing, "Pending"> {
  if (standings.includes("NonCompliant")) return "NonCompliant";
  // A policy that could not be read may belong to any control.
  if (!complete || standings.includes("Unknown") || standings.includes("Pending")) return "Unknown";
  return standings.includes("Compliant") ? "Compliant" : "NotPlaced";
}
