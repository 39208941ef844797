// The files that no kustomization, generator or Terraform module uses.
import { dirname } from "node:path";
import { hasErrors } from "../../core/finding.ts";
import { append } from "../../core/groups.ts";
import { isInside } from "../../core/paths.ts";
import { holdsTemplate } from "../../model/placed.ts";
import { combine, rendered, type Rendered } from "../../model/rendered.ts";
import { fileSource } from "../../core/text-source.ts";
import { valueAt, type ValueMap } from "../../core/value.ts";
import { MAP_AS_KEY } from "../../core/yaml/positions.ts";
import { readYaml } from "../../core/yaml/read.ts";
import type { RenderContext } from "../../model/context.ts";
import type { Root } from "../../model/fleet.ts";
import { renderPath } from "../render.ts";
import { isSurelySource, NOT_KUBERNETES, ONLY_COMMENTS } from "./file-types.ts";
import type { KptPackage } from "../../sources/kpt/package.ts";
import { orNothing } from "./repository.ts";
import { renderRoot, withStatus } from "./root.ts";

/** Renders a file as a root of its own, or says why it is none after all. */
export async function renderLooseFile(
  path: string,
  packages: readonly KptPackage[],
  context: RenderContext,
): Promise<Root | string> {
  const root = await renderRoot({ path, kind: "manifests" }, context, (own) => renderPath(path, own));
  const text = orNothing(() => context.files.read(path).text);
  // A file that cannot be read may be anything.
  if (text === undefined || root.cloud) return root;
  if (isTemplate(text, root)) return "templates that nothing includes";
  const objects = root.objects.filter(({ object }) => !isLocalConfig(object));
  // Only kpt leaves out single objects. kubectl applies the whole file, and nothing would list what we dropped.
  const isPackaged = packages.some(({ folder }) => isInside(folder, path));
  if (objects.length > 0 || root.unknowns.length > 0) return isPackaged ? { ...root, objects } : root;
  if (root.objects.length > 0 && !hasErrors(root.findings)) return "marked as local-config";
  return isSurelySource(text) && root.findings.length > 0 ? { ...root, objects } : emptyReason(text);
}

function emptyReason(text: string): string {
  return /^(?!---)[ \t]*[^\s#]/m.test(text) ? NOT_KUBERNETES : ONLY_COMMENTS;
}

function isLocalConfig(object: ValueMap): boolean {
  const mark = valueAt(object, "metadata", "annotations", "config.kubernetes.io/local-config");
  return mark !== undefined && mark !== "false" && mark !== false;
}

const ACTION = /\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}/g;
const UNQUOTED = /[:-] +\{\{/;
const AS_KEY = new RegExp(`^${MAP_AS_KEY.replaceAll(/[[\]]/g, "\\$&")}$`);

/** Whether template actions are all that keeps a text from being YAML. */
function isTemplate(text: string, { objects, findings }: Rendered): boolean {
  if (!/\{[{%]/.test(text)) return false;
  // A policy takes templates only inside strings, so there an unquoted one is a mistake.
  if (/^apiVersion: *["']?policy\.open-cluster-management\.io/m.test(text) && !/\.Values\b|\{%/.test(text))
    return false;
  if (!hasErrors(findings))
    return UNQUOTED.test(text) && objects.some(({ object }) => holdsTemplate(object, AS_KEY));
  const lines = text.split("\n");
  const isAtAction = findings.some(({ line }) => /^[^"'#]*\{[{%]/.test(lines[line - 1] ?? ""));
  const plain = lines
    .map((line) => (line.replaceAll(ACTION, "").trim() ? line.replaceAll(ACTION, "x") : ""))
    .join("\n");
  const parses = (candidate: string): boolean =>
    readYaml(fileSource("", candidate), "kubectl").findings.length === 0;
  return isAtAction || (!parses(text) && parses(plain));
}

export interface Grouping {
  readonly packages: readonly KptPackage[];
  /** Folders that a GitOps tool syncs with everything below them. */
  readonly synced: readonly string[];
  /** The folders that are roots already. Loose files there stay roots of their own. */
  readonly taken: ReadonlySet<string>;
}

/** Joins files into roots: by outermost kpt package, else by innermost synced folder, else by folder. */
export function groupLooseFiles(
  loose: ReadonlyMap<string, Root>,
  { packages, synced, taken }: Grouping,
  context: RenderContext,
): Root[] {
  const byDepth = packages.map(({ folder }) => folder).toSorted((a, b) => a.length - b.length);
  const packageOf = (path: string): string | undefined => byDepth.find((folder) => isInside(folder, path));
  const holders = synced.toSorted((a, b) => b.length - a.length);
  const groups = new Map<string, Root[]>(byDepth.map((folder) => [packageOf(folder) ?? folder, []]));
  for (const [path, root] of loose) {
    const folder = packageOf(path) ?? holders.find((holder) => isInside(holder, path)) ?? dirname(path);
    const home = taken.has(folder) && !byDepth.includes(folder) ? path : folder;
    append(groups, home, root);
  }
  return [...groups].map(([home, members]) => {
    const own = packages.filter(({ folder }) => packageOf(folder) === home);
    return withStatus({
      ...combine([...own.map(({ findings, unknowns }) => rendered({ findings, unknowns })), ...members]),
      path: context.files.display(home),
      location: home,
      kind: own.length > 0 ? "kpt" : "manifests",
      context,
      inputs: new Set([home, ...[...own, ...members].flatMap(({ inputs }) => [...inputs])]),
    });
  });
}
