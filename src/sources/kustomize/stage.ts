// Lays out a copy of a tree for the real Kustomize. Each layer gets a folder that holds exactly the
// files it names, under new names, so Kustomize can reach nothing that was not checked here.
import { basename, join, posix, resolve } from "node:path";
import { isInline, PLUGIN_FIELDS } from "../../apis/kustomization/read.ts";
import { kindsIn } from "../../core/extent.ts";
import { FileError } from "../../core/files.ts";
import { LIMITS } from "../../core/limits.ts";
import { within, type Origin, type Sourced } from "../../core/origin.ts";
import { embeddedSource, type TextSource } from "../../core/text-source.ts";
import { listAt, mapAt, type Value, type ValueMap } from "../../core/value.ts";
import { readYaml } from "../../core/yaml/read.ts";
import { writeYaml, writeYamlDocuments } from "../../core/yaml/write.ts";
import { withholdChart } from "./charts.ts";
import { KUSTOMIZATION_FILES, PLUGIN_FILES, renameFiles, type FileUse } from "./file-fields.ts";
import type { Included, Layer } from "./layer.ts";
import type { BuildSandbox } from "./sandbox.ts";

const HELM_FIELDS = ["helmCharts", "helmChartInflationGenerator", "helmGlobals"];
const GENERATED = kindsIn("", ["ConfigMap", "Secret"]);

/** What a staged path stands for. */
export interface Staged {
  /** The real file or folder. */
  readonly path: string;
  /** The line that best represents it. */
  readonly origin: Origin;
  readonly objects: readonly Sourced[];
}

export class Stage {
  readonly files = new Map<string, string | Uint8Array>();
  readonly staged = new Map<string, Staged>();
  /** In the order in which Kustomize applies them. */
  readonly layers = new Map<Layer, string>();
  readonly root: string;
  readonly #sandbox: BuildSandbox;
  #count = 0;

  /** `overrides` are fields for the top kustomization only. */
  constructor(top: Layer, overrides: ValueMap, sandbox: BuildSandbox) {
    this.#sandbox = sandbox;
    this.root = this.#layer(top, overrides);
  }

  #layer(layer: Layer, overrides: ValueMap = {}): string {
    const known = this.layers.get(layer);
    if (known) return known;
    const { directory, kustomization } = layer;
    // The folder keeps its name, which ValueAddTransformer uses as a value.
    const folder = `@${this.#count++}/${basename(directory) || "root"}`;
    const rename = (entry: Sourced<string>, use: FileUse): string | undefined =>
      use === "inline" || (use === "patch" && isInline(entry.object))
        ? this.#inline(entry)
        : this.#named(layer, folder, entry, use);
    const fields: Record<string, Value> = { ...this.#withoutHelm(layer), ...overrides };
    const object: Record<string, Value> = {};
    for (const [field, value] of Object.entries(fields)) {
      Object.assign(
        object,
        renameFiles({ ...kustomization, object: { [field]: value } }, KUSTOMIZATION_FILES, rename),
      );
    }
    delete object.bases;
    object.resources = [
      ...layer.resources.map((part) => this.#included(part, folder)),
      ...this.#generated(layer, folder),
    ];
    object.components = layer.components.map((part) => this.#included(part, folder));
    for (const field of PLUGIN_FIELDS) {
      object[field] = layer.plugins[field].flatMap((config) => {
        const renamed = this.#mayRun(config, directory)
          ? renameFiles(config, PLUGIN_FILES, rename)
          : undefined;
        return renamed
          ? [this.#put(folder, writeYaml(renamed), { path: directory, origin: config.origin, objects: [] })]
          : [];
      });
    }
    if (this.#sandbox.context.options.enableHelm) this.#defaultCharts(layer, folder);
    this.files.set(`${folder}/kustomization.yaml`, writeYaml(object));
    this.staged.set(folder, { path: directory, origin: kustomization.origin, objects: [] });
    this.layers.set(layer, folder);
    return folder;
  }

  #included(part: Included, folder: string): string {
    if (part.type === "remote") return part.url;
    if (part.type === "layer") return `../../${this.#layer(part)}`;
    return this.#put(folder, part.source.text, {
      path: part.path,
      origin: () => part.source.positionAt(0),
      objects: part.objects,
    });
  }

  /** Generated policies come after the resources and before any transformer, as a plugin's would. */
  #generated({ generated, directory, kustomization }: Layer, folder: string): string[] {
    if (generated.length === 0) return [];
    const text = writeYamlDocuments(generated.map(({ object }) => object));
    return [
      this.#put(folder, text, {
        path: directory,
        origin: within(kustomization.origin, "generators"),
        objects: generated,
      }),
    ];
  }

  #put(folder: string, content: string | Uint8Array, staged: Staged): string {
    const name = `@${this.#count++}.yaml`;
    this.files.set(`${folder}/${name}`, content);
    this.staged.set(`${folder}/${name}`, staged);
    return name;
  }

  #inline({ object: text, origin }: Sourced<string>): string | undefined {
    return this.#isBounded(embeddedSource(text, origin)) ? text : undefined;
  }

  #named({ directory }: Layer, folder: string, entry: Sourced<string>, use: FileUse): string | undefined {
    const equals = use === "data" ? entry.object.indexOf("=") : -1;
    const file = { ...entry, object: entry.object.slice(equals + 1) };
    const adds = use === "data" || use === "env" ? { directory, mayHide: GENERATED } : undefined;
    const place = this.#sandbox.locate(file, adds);
    if (place !== "local") return place === "remote" ? entry.object : undefined;
    try {
      if (use === "charts") return this.#charts(resolve(directory, file.object), folder, `@${this.#count++}`);
      const path = this.#sandbox.file(directory, file);
      if (use !== "data" && !this.#isBounded(this.#sandbox.files.read(path))) return undefined;
      const name = this.#put(folder, this.#sandbox.files.readBytes(path), {
        path,
        origin: entry.origin,
        objects: [],
      });
      // Without a key, the file's own name is the key.
      return use === "data"
        ? `${equals < 0 ? posix.basename(file.object) : entry.object.slice(0, equals)}=${name}`
        : name;
    } catch (error) {
      return this.#sandbox.refuse(entry.origin, error, adds);
    }
  }

  /** Kustomize expands aliases without bound. Other mistakes in the text are left for it to name. */
  #isBounded(source: TextSource): boolean {
    if (!source.text.includes("&")) return true;
    const excess = readYaml(source, "kustomize").findings.filter(({ rule }) => rule === "yaml/limit");
    this.#sandbox.findings.push(...excess);
    return excess.length === 0;
  }

  #withoutHelm({ kustomization, directory }: Layer): ValueMap {
    const { object, origin } = kustomization;
    if (this.#sandbox.context.options.enableHelm) return object;
    for (const field of HELM_FIELDS) {
      for (const [index, chart] of listAt(object, field).entries()) {
        const settings = { ...mapAt(object, "helmGlobals"), ...mapAt(chart) };
        withholdChart({ object: settings, origin: within(origin, field, index) }, directory, this.#sandbox);
      }
    }
    return Object.fromEntries(Object.entries(object).filter(([field]) => !HELM_FIELDS.includes(field)));
  }

  #mayRun(config: Sourced, directory: string): boolean {
    if (config.object.kind !== "HelmChartInflationGenerator" || this.#sandbox.context.options.enableHelm)
      return true;
    withholdChart(config, directory, this.#sandbox);
    return false;
  }

  /** Kustomize looks for charts in `charts` unless told otherwise. */
  #defaultCharts({ directory, kustomization, plugins }: Layer, folder: string): void {
    if (plugins.generators.length === 0 && !HELM_FIELDS.some((field) => field in kustomization.object))
      return;
    try {
      this.#charts(join(directory, "charts"), folder, "charts");
    } catch (error) {
      this.#sandbox.refuse(kustomization.origin, error);
    }
  }

  /** Copies a folder of charts, which may be absent when Helm is to pull them. */
  #charts(path: string, folder: string, name: string, trail: readonly string[] = []): string {
    const { files } = this.#sandbox;
    const kind = files.kind(path);
    if (kind === "file") this.files.set(`${folder}/${name}`, files.readBytes(path));
    if (kind !== "directory") return name;
    const real = files.realPath(path);
    if (trail.includes(real) || trail.length >= LIMITS.includeDepth) {
      throw new FileError({
        rule: "kustomize/cycle",
        message: `${files.display(path)} contains itself`,
        hint: "remove the symbolic link",
      });
    }
    for (const child of files.list(path))
      this.#charts(join(path, child), folder, `${name}/${child}`, [...trail, real]);
    return name;
  }
}
