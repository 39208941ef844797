import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { openFiles } from "../../adapters/files.ts";
import { isAtLeast } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import { HiddenWords } from "../../core/hidden-words.ts";
import { objectId } from "../../core/identity.ts";
import { jsonDocument, parseJson } from "../../core/json.ts";
import { byBytes } from "../../core/order.ts";
import { formatPath, valueAt, type Path } from "../../core/value.ts";
import { newerFormat } from "../../core/version.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import { fingerprintOf, isStretched, steadyText, stretched } from "../../model/results/fingerprint.ts";
import type { Row } from "../../model/row.ts";
import * as z from "zod/mini";

const VERSION = 1;

const ENTRY = z.object({
  rule: z.string(),
  /** The object, or else the file. Like the message, it is for the reviewers of the baseline. */
  about: z.string(),
  message: z.string(),
  fingerprint: z.string(),
  severity: z.enum(["error", "warning", "info"]),
  roots: z.array(z.string()),
  clusters: z.array(z.string()),
});

const ENTRIES = z.object({ findings: z.array(ENTRY) });

type Entry = z.infer<typeof ENTRY>;

/** Findings that are accepted for now. Each entry excuses one finding. */
export type Baseline = readonly Entry[];

/** With `hidden`, it is fit to be saved. */
export function baselineOf(findings: readonly CheckFinding[], hidden?: HiddenWords): Baseline {
  const order = (entry: Entry): string =>
    [entry.rule, entry.about, entry.fingerprint, ...entry.roots].join("\n");
  return findings
    .map((finding) => {
      const shown = hidden?.conceal(finding) ?? finding;
      const fingerprint = fingerprintOf(finding);
      const isOpen = shown === finding || fingerprintOf(shown) === fingerprint;
      return {
        rule: finding.rule,
        about: shown.object ? objectId(shown.object) : finding.file,
        message: steadyText(shown.message),
        fingerprint: isOpen ? fingerprint : stretched(fingerprint),
        severity: finding.severity,
        roots: [...finding.roots],
        clusters: [...finding.clusters],
      };
    })
    .toSorted((a, b) => byBytes(order(a), order(b)));
}

export function formatBaseline(findings: Baseline): string {
  return jsonDocument({ version: VERSION, findings });
}

/** Throws when the file cannot be used: going on without it would give a different verdict. */
export function readBaseline(file: string, cwd: string): Baseline {
  const folder = realpathSync.native(cwd);
  const path = resolve(folder, file);
  const { text } = openFiles(folder, folder, [path]).read(path);
  const unusable = (why: string): Error => new Error(`${file} ${why}; write it again with --write-baseline`);
  const content = parseJson(text);
  if (content === undefined) throw unusable("is not JSON");
  const newer = newerFormat(file, valueAt(content, "version"), VERSION);
  if (newer) throw new Error(newer);
  if (valueAt(content, "version") !== VERSION)
    throw unusable(`is not a baseline of format version ${VERSION}, the one that this fleetward reads`);
  const { data, error } = ENTRIES.safeParse(content);
  if (error) throw unusable(`is damaged at ${formatPath((error.issues[0]?.path ?? []) as Path)}`);
  return data.findings;
}

/** Where only a rule's rating has grown, its findings have not, and their entries still excuse them. */
export function withPresentSeverities(baseline: Baseline, rows: readonly Row<unknown>[]): Baseline {
  const present = new Map(rows.flatMap(({ raised = {} }) => Object.entries(raised)));
  return baseline.map((entry) => ({ ...entry, severity: present.get(entry.rule) ?? entry.severity }));
}

export function applyBaseline(
  findings: readonly CheckFinding[],
  baseline: Baseline | undefined,
): { fresh: readonly CheckFinding[]; baselined: CheckFinding[]; unused: number } {
  if (!baseline) return { fresh: findings, baselined: [], unused: 0 };
  const waiting = new Map<string, Entry[]>(baseline.map(({ fingerprint }) => [fingerprint, []]));
  // The narrowest first, so that a small finding does not use up the entry of a larger twin.
  const breadth = ({ roots, clusters }: Entry): number => roots.length + clusters.length;
  for (const entry of baseline.toSorted((a, b) => breadth(a) - breadth(b)))
    waiting.get(entry.fingerprint)?.push(entry);
  const rulesWithSecrets = new Set(
    baseline.flatMap((entry) => (isStretched(entry.fingerprint) ? entry.rule : [])),
  );
  const claim = (finding: CheckFinding): boolean => {
    const own = fingerprintOf(finding);
    const entries =
      waiting.get(waiting.has(own) || !rulesWithSecrets.has(finding.rule) ? own : stretched(own)) ?? [];
    const index = entries.findIndex((entry) => excuses(entry, finding));
    return index >= 0 && entries.splice(index, 1).length > 0;
  };
  const fresh = findings
    .filter((finding) => !claim(finding))
    .filter((finding) => !(finding.unknown && claim(unnamed(finding))));
  const isFresh = new Set(fresh);
  const baselined = findings.filter((finding) => !isFresh.has(finding));
  return { fresh, baselined, unused: baseline.length - baselined.length };
}

/** A gap as 0.1.0 recorded it: without the end of its message, which tells it from the others in its file. */
function unnamed(gap: CheckFinding): CheckFinding {
  return { ...gap, message: gap.message.replace(/(: .*| \(\d+\))$/s, "") };
}

/** A finding that has grown more severe, or spread to another root or cluster, is a new one. */
function excuses(
  entry: Entry,
  { severity, unknown, roots, clusters }: Pick<CheckFinding, "severity" | "unknown" | "roots" | "clusters">,
): boolean {
  const accepted = new Set(entry.clusters);
  return (
    // Baselines of 0.1.0 hold some gaps as notes.
    isAtLeast(unknown && entry.severity === "info" ? "warning" : entry.severity, severity) &&
    roots.every((root) => entry.roots.includes(root)) &&
    clusters.every((cluster) => accepted.has(cluster))
  );
}

/** The entries of a text that is a baseline, and none for any other. */
export function baselineIn(text = ""): Baseline {
  if (!/^\s*\{/.test(text)) return [];
  return ENTRIES.safeParse(parseJson(text)).data?.findings ?? [];
}

/** The entries that accept something which the earlier baseline did not. */
export function addedEntries(before: Baseline, after: Baseline): Baseline {
  const waiting = groupBy(before, ({ fingerprint }) => fingerprint);
  return after.filter((entry) => {
    const earlier: Entry[] = waiting.get(entry.fingerprint) ?? [];
    const index = earlier.findIndex((each) => excuses(each, entry));
    return index < 0 || earlier.splice(index, 1).length === 0;
  });
}
