import type { PLUGIN_FIELDS } from "../../apis/kustomization/read.ts";
import type { Sourced } from "../../core/origin.ts";
import type { TextSource } from "../../core/text-source.ts";

export type PluginField = (typeof PLUGIN_FIELDS)[number];

/** One kustomization, with everything that it includes already read and checked. */
export interface Layer {
  readonly type: "layer";
  readonly directory: string;
  readonly kustomization: Sourced;
  readonly resources: readonly Included[];
  readonly components: readonly Included[];
  /** What its PolicyGenerator configs gave. */
  readonly generated: readonly Sourced[];
  /** The configs of Kustomize's built-in plugins. */
  readonly plugins: Readonly<Record<PluginField, readonly Sourced[]>>;
  /** How many layers a build of this one visits. */
  readonly visits: number;
}

export interface ResourceFile {
  readonly type: "file";
  readonly path: string;
  readonly source: TextSource;
  readonly objects: readonly Sourced[];
}

export type Included = Layer | ResourceFile | { readonly type: "remote"; readonly url: string };

export function layersAmong(parts: readonly Included[]): Layer[] {
  return parts.filter((part) => part.type === "layer");
}
