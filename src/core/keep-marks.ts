// The labels and annotations by which an object asks not to be pruned.
import { stringAt, type ValueMap } from "./value.ts";

export const KEEP = "fleetward.dev/keep";

interface KeepMark {
  readonly place: "annotations" | "labels";
  readonly key: string;
  readonly value: RegExp;
}

const ARGO_OPTIONS = "argocd.argoproj.io/sync-options";

/** Those for which Argo CD or Flux leaves an object in place. Argo CD's value must be spelt exactly. */
export const GITOPS_KEEP_MARKS: readonly KeepMark[] = [
  { place: "annotations", key: ARGO_OPTIONS, value: /(^|,)\s*Prune=false\s*(,|$)/ },
  { place: "annotations", key: "kustomize.toolkit.fluxcd.io/prune", value: /^disabled$/i },
  { place: "labels", key: "kustomize.toolkit.fluxcd.io/prune", value: /^disabled$/i },
];

/** All that show the wish: ours, and those of the tools that a team may have come from, or may use beside this one. */
export const KEEP_MARKS: readonly KeepMark[] = [
  { place: "annotations", key: KEEP, value: /^(?!false$)/ },
  { place: "annotations", key: "helm.sh/resource-policy", value: /^keep$/i },
  ...GITOPS_KEEP_MARKS,
  { place: "annotations", key: ARGO_OPTIONS, value: /(^|,)\s*Prune=(false|confirm)\s*(,|$)/i },
  { place: "annotations", key: "cli-utils.sigs.k8s.io/on-remove", value: /^keep$/i },
  { place: "annotations", key: "client.lifecycle.config.k8s.io/deletion", value: /^detach$/i },
];

/** The mark that forbids deleting an object, as `KEY: VALUE`. */
export function keepMarkOf(object: ValueMap, marks = KEEP_MARKS): string | undefined {
  for (const { place, key, value } of marks) {
    const text = stringAt(object, "metadata", place, key)?.trim();
    if (text !== undefined && value.test(text)) return `${key}: ${text}`;
  }
  return undefined;
}
