import { describeIdentity } from "../core/identity.ts";
import { writeJson } from "../core/json.ts";
import { paint, printable, type Style } from "../core/terminal-text.ts";
import { definedFields } from "../core/value.ts";
import { ACTIONS, type Action, type ClusterResult, type ObjectResult } from "../model/results/apply.ts";
import { fieldChangeLines } from "./field-changes.ts";

const STYLES: Readonly<Record<Action, Style>> = {
  created: "green",
  changed: "yellow",
  replaced: "red",
  unchanged: "dim",
  pruned: "red",
  spared: "cyan",
  failed: "red",
};

/** The change that would be made. Unchanged objects are only counted, unless there is something to say. */
export function previewText(clusters: readonly ClusterResult[], color: boolean): string {
  const isWorthALine = ({ action, notes }: ObjectResult): boolean =>
    action !== "unchanged" || notes.length > 0;
  return text(
    clusters.flatMap((cluster) => [
      printable(cluster.server ? `${cluster.name} (${cluster.server})` : cluster.name),
      ...cluster.objects.filter(isWorthALine).flatMap((object) => objectLines(object, color)),
      `  ${summary(cluster, color)}`,
      "",
    ]),
  );
}

/** What was done: a line for each cluster, then whatever failed or went otherwise than the preview said. */
export function outcomeText(
  clusters: readonly ClusterResult[],
  previews: readonly ClusterResult[],
  color: boolean,
): string {
  const gist = ({ action, kind, namespace, name, notes }: ObjectResult): string =>
    [action, kind, namespace, name, ...notes.filter((note) => note.startsWith("warning"))].join("\n");
  return text(
    clusters.flatMap((cluster, index) => {
      const foretold = new Set(previews[index]?.objects.map(gist));
      const news = cluster.objects.filter((object) =>
        object.error ? object.error.rule !== "apply/not-tried" : !foretold.has(gist(object)),
      );
      return [
        `${printable(cluster.name)}: ${summary(cluster, color)}`,
        ...news.flatMap((object) => objectLines({ ...object, changes: [] }, color)),
      ];
    }),
  );
}

export function applyJson(clusters: readonly ClusterResult[], isDryRun: boolean): string {
  const objectJson = ({ changes, error, ...rest }: ObjectResult): ReturnType<typeof definedFields> =>
    definedFields({
      ...rest,
      changes: changes.map((change) => definedFields({ ...change })),
      error: error && definedFields({ ...error }),
    });
  const listed = clusters.map(({ objects, ...rest }) =>
    definedFields({ ...rest, objects: objects.map(objectJson) }),
  );
  return `${writeJson({ dryRun: isDryRun, clusters: listed })}\n`;
}

function text(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

function objectLines(
  { action, kind, namespace, name, changes, notes, error }: ObjectResult,
  color: boolean,
): string[] {
  const place = error?.file ? `${error.file}:${error.line}:${error.column}: ` : "";
  const trouble = error ? [`${place}${error.message} [${error.rule}]`, `fix: ${error.hint}`] : [];
  const details = [
    ...changes.flatMap((change) => fieldChangeLines(change, color)),
    ...[...notes, ...trouble].map(printable),
  ];
  return [
    `  ${paint(STYLES[action], action.padEnd(9), color)} ${printable(describeIdentity({ kind, namespace, name }))}`,
    ...details.map((line) => `      ${line}`),
  ];
}

function summary({ objects, error }: ClusterResult, color: boolean): string {
  const parts = ACTIONS.flatMap((action) => {
    const count = objects.filter((object) => object.action === action).length;
    return count > 0 ? [`${count} ${action}`] : [];
  });
  if (error !== undefined) parts.push(`${paint("red", "error", color)}: ${printable(error)}`);
  return parts.join(", ") || "the sources send it nothing";
}
