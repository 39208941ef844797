import { resolve } from "node:path";
import { isOfKinds } from "../../core/extent.ts";
import { orNothing } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";
import { mapAt, stringAt } from "../../core/value.ts";
import { onwardKinds, type LoadedFleet } from "../../model/features.ts";
import type { Root } from "../../model/fleet.ts";
import { rootKindOf } from "../../model/source.ts";
import { plainSource } from "../discover/loose-files.ts";
import { isManagedCluster } from "./inventory.ts";
import { FORMAT_VERSION } from "./schema.ts";

/**
 * A `fleetward.yaml` for the roots below the working directory. What only its owner knows is left in
 * comments, since a guessed inventory would give confident wrong answers. As drafted, it changes no review.
 */
export function draftConfig({ roots, skipped, deployers, features }: LoadedFleet): string {
  const selectors = new Set(deployers.flatMap((each) => each.selectors ?? []));
  const unread = skipped.flatMap(({ files, cause }) => (cause ? files : []));
  const plainKind = rootKindOf(plainSource(features));
  const sources = roots.flatMap((root) =>
    (root.kind === plainKind ? pathsOf(root, roots, unread) : [root.path]).flatMap((path) => [
      `  - path: ${quoted(path)}`,
      root.objects.some(({ object }) => isOfKinds(object, onwardKinds(features)))
        ? "    # to: hub  # placements carry its policies onward"
        : "    # to: {env: prod}",
    ]),
  );
  return [
    `version: ${FORMAT_VERSION}`,
    "",
    "# List each cluster with its labels, or give the path of `kubectl get managedclusters -o yaml`.",
    ...[...selectors]
      .toSorted()
      .map((selector) => `# A placement selects: ${selector.replaceAll(/[^ -~]/g, " ")}`),
    "clusters:",
    "  # hub: {}",
    ...clusterLines(roots),
    "",
    "# Once clusters are listed, a source without `to` goes to all of them.",
    "sources:",
    ...sources,
    "",
    "waivers:",
    "  # - {rule: rbac/wildcard, object: ClusterRole/NAME, reason: WHY, until: YYYY-MM-DD}",
    "",
  ].join("\n");
}

function clusterLines(roots: readonly Root[]): string[] {
  const lines = roots
    .flatMap(({ objects }) => objects.filter(isManagedCluster))
    .map(({ object }) => {
      const labels = mapAt(object, "metadata", "labels");
      const pairs = Object.keys(labels).map(
        (key) => `${quoted(key)}: ${quoted(stringAt(labels, key) ?? "")}`,
      );
      return [stringAt(object, "metadata", "name") ?? "", pairs.join(", ")] as const;
    });
  if (lines.length === 0) return ["  # prod-1: {env: prod}"];
  return [...new Map(lines)].map(([name, labels]) => `  # ${quoted(name)}: {${labels}}`);
}

/** As a source, a folder deploys all that is below it. One that holds other roots' or skipped files is listed file by file. */
function pathsOf(root: Root, all: readonly Root[], unread: readonly string[]): string[] {
  const { files, cwd, location } = root;
  const isShared = (other: Root): boolean =>
    other !== root && [...other.inputs].some((input) => isInside(root.location, input));
  // A chart's own files are skipped too, and it cannot be listed by them.
  const holdsMore =
    all.some(isShared) ||
    (root.objects.length > 0 && unread.some((file) => isInside(location, resolve(cwd, file))));
  if (!holdsMore) return [root.path];
  const own = [...root.inputs].filter(
    (input) => isInside(root.location, input) && orNothing(() => files.kind(input)) === "file",
  );
  return own.map((input) => files.display(input));
}

function quoted(text: string): string {
  return /^(?!(true|false|null)$)[a-z][\w./-]*$/i.test(text) ? text : JSON.stringify(text);
}
