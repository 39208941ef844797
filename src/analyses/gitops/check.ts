import type { Files } from "../../core/files.ts";
import { describeObject } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { Rule, Violation } from "../../model/rule.ts";
import { syncedFolders } from "../../engine/discover/gitops.ts";
import type { Root } from "../../model/fleet.ts";
import { perFleet } from "../../model/rule-group.ts";

const syncOverride: Rule<readonly Root[]> = {
  id: "source/sync-override",
  severity: "warning",
  title: "Argo CD or Flux changes a folder as it syncs it",
  explanation:
    "An Application or a Flux Kustomization lists patches or components for a folder of this repository. The folder is reviewed without them, so what reaches the cluster may differ.",
  fix: "Move them into a kustomization in the repository.",
  check: (roots) =>
    roots.flatMap(({ objects, context }) =>
      objects.flatMap((source) => overridesIn(source, roots, context.files)),
    ),
};

function overridesIn(source: Sourced, roots: readonly Root[], files: Files): Violation[] {
  return syncedFolders([source], files.root).flatMap(({ path, override }) => {
    if (!override || !roots.some(({ location }) => isInside(path, location))) return [];
    const message = `${describeObject(source.object)} changes ${files.display(path)}, which is reviewed without these ${override.at(-1)}`;
    const hint = "move them into a kustomization in the repository";
    return { source, path: override, message, hint, isUnknown: true };
  });
}

export const areas = [perFleet([syncOverride], ({ roots }) => roots)];
