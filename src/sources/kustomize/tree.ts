import { resolve } from "node:path";
import { isInline, isRemote, pathsIn, readKustomization } from "../../apis/kustomization/read.ts";
import { isGeneratorConfig } from "../../apis/ocm/generator.ts";
import { EVERYTHING } from "../../core/extent.ts";
import { FileError, orNothing, type Files } from "../../core/files.ts";
import { errorAt, type Finding } from "../../core/finding.ts";
import { describeObject } from "../../core/identity.ts";
import { LIMITS } from "../../core/limits.ts";
import { unpackLists } from "../../core/lists.ts";
import { missingFields } from "../../core/object-checks.ts";
import type { Sourced } from "../../core/origin.ts";
import { embeddedSource, type TextSource } from "../../core/text-source.ts";
import { nodesOf, type Value } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { asWrittenDocument, readWrittenDocuments, type WrittenDocument } from "../../core/yaml/written.ts";
import { gapAt } from "../../model/gap.ts";
import type { Included, Layer, PluginField, ResourceFile } from "./layer.ts";
import type { Adding, BuildSandbox } from "./sandbox.ts";

type Build = (layer: Layer) => Promise<readonly Sourced[]>;

const IDENTITY = [["kind"], ["metadata", "name"]];
/** Kustomize finds a plugin by its config's apiVersion, and reads the config like any object. */
const PLUGIN_IDENTITY = [["apiVersion"], ["metadata", "name"]];

/** Reads a kustomization and all that it includes, generating policies on the way. */
export class TreeReader {
  readonly #layers = new Map<string, Layer>();
  readonly #sandbox: BuildSandbox;
  readonly #build: Build;

  constructor(sandbox: BuildSandbox, build: Build) {
    this.#sandbox = sandbox;
    this.#build = build;
  }

  /** Throws a `FileError` when the folder cannot be a layer at all. */
  async layer(folder: string, above: readonly string[]): Promise<Layer> {
    const { files } = this.#sandbox;
    const directory = files.realPath(folder);
    const known = this.#layers.get(directory);
    if (known) return known;
    refuseEndless(directory, above, files.display(directory));
    const trail = [...above, directory];
    const { kustomization, findings } = readKustomization(directory, files);
    this.#sandbox.findings.push(...findings);

    const resources = await this.#included(
      [...pathsIn(kustomization, "resources"), ...pathsIn(kustomization, "bases")],
      trail,
      { directory },
    );
    const components = await this.#included(pathsIn(kustomization, "components"), trail);
    const generators = await this.#configs(kustomization, "generators", trail);
    const generated: (readonly Sourced[])[] = [];
    for (const config of generators.filter(isGeneratorConfig)) {
      this.#sandbox.findings.push(...missingFields(config, PLUGIN_IDENTITY));
      const request = { source: "generator", path: directory, document: config, trail };
      generated.push(this.#sandbox.take(await this.#sandbox.context.render(request), directory));
    }
    const plugins = {
      generators: this.#builtIn(
        generators.filter((config) => !isGeneratorConfig(config)),
        "generators",
        directory,
      ),
      transformers: this.#builtIn(
        await this.#configs(kustomization, "transformers", trail),
        "transformers",
        directory,
      ),
      validators: this.#builtIn(
        await this.#configs(kustomization, "validators", trail),
        "validators",
        directory,
      ),
    };
    const visits = [...resources, ...components].reduce(
      (sum, part) => sum + (part.type === "layer" ? part.visits : 0),
      1,
    );
    refuseVast(visits);
    const layer: Layer = {
      type: "layer",
      directory,
      kustomization,
      resources,
      components,
      generated: generated.flat(),
      plugins,
      visits,
    };
    this.#layers.set(directory, layer);
    return layer;
  }

  async #included(
    entries: readonly Sourced<string>[],
    trail: readonly string[],
    adds?: Adding,
  ): Promise<Included[]> {
    const included: Included[] = [];
    for (const entry of entries) {
      const place = this.#sandbox.locate(entry, adds);
      if (place === "remote") included.push({ type: "remote", url: entry.object });
      if (place !== "local") continue;
      try {
        const folder = this.#folder(entry, trail);
        included.push(folder ? await this.layer(folder, trail) : this.#resourceFile(entry, trail));
      } catch (error) {
        this.#sandbox.refuse(entry.origin, error, adds);
      }
    }
    return included;
  }

  #folder(entry: Sourced<string>, trail: readonly string[]): string | undefined {
    const path = resolve(trail.at(-1) ?? "", entry.object);
    return this.#sandbox.files.kind(path) === "directory" ? path : undefined;
  }

  #resourceFile(entry: Sourced<string>, trail: readonly string[]): ResourceFile {
    const path = this.#sandbox.file(trail.at(-1) ?? "", entry);
    const source = this.#sandbox.files.read(path);
    const read = readObjects(source, "kustomize");
    const all = unpackLists(read.objects).filter(({ object }) => Object.keys(object).length > 0);
    const findings = [
      ...read.findings,
      ...lostDocuments(source, read.objects),
      ...all.flatMap((object) => missingFields(object, IDENTITY)),
    ];
    const objects = this.#sandbox.take({ objects: all, findings, gaps: [] }, trail.at(-1) ?? "");
    // A broken file is left out, so that Kustomize does not report it a second time.
    return findings.length === 0
      ? { type: "file", path, source, objects }
      : { type: "file", path, source: { ...source, text: "" }, objects: [] };
  }

  async #configs(
    kustomization: Sourced,
    field: PluginField,
    trail: readonly string[],
  ): Promise<WrittenDocument[]> {
    const configs: WrittenDocument[] = [];
    for (const entry of pathsIn(kustomization, field)) {
      try {
        configs.push(...(await this.#configsAt(entry, trail)));
      } catch (error) {
        this.#sandbox.refuse(entry.origin, error);
      }
    }
    return configs;
  }

  /** Configs are always read by us, even from a folder, so that Kustomize gets none that we have not checked. */
  async #configsAt(entry: Sourced<string>, trail: readonly string[]): Promise<readonly WrittenDocument[]> {
    if (isInline(entry.object)) return this.#documents(embeddedSource(entry.object, entry.origin));
    const directory = trail.at(-1) ?? "";
    if (!isRemote(entry.object) && !this.#folder(entry, trail)) {
      return this.#documents(this.#sandbox.files.read(this.#sandbox.file(directory, entry)));
    }
    const alone: Layer = {
      type: "layer",
      directory,
      kustomization: { object: {}, origin: () => entry.origin([]) },
      resources: await this.#included([entry], trail),
      components: [],
      generated: [],
      plugins: { generators: [], transformers: [], validators: [] },
      visits: 1,
    };
    return (await this.#build(alone)).map(asWrittenDocument);
  }

  #documents(source: TextSource): readonly WrittenDocument[] {
    const { documents, findings } = readWrittenDocuments(source);
    this.#sandbox.findings.push(...findings);
    return documents;
  }

  #builtIn(configs: readonly Sourced[], field: PluginField, directory: string): Sourced[] {
    return configs.filter(({ object, origin }) => {
      if (object.apiVersion === "builtin") return true;
      const problem = {
        rule: "kustomize/plugin",
        message: `${describeObject(object)} needs a Kustomize plugin, and plugins are never run`,
        hint: "build this kustomization with Kustomize, and pass the result as a file or as -",
      };
      // Kustomize refuses a validator that changes anything.
      const mayHide = field === "validators" ? [] : EVERYTHING;
      const paths = filesMentioned(object, directory, this.#sandbox.files);
      this.#sandbox.gaps.set(
        gapAt(origin([]), problem, { cause: "unsupported", mayHide }),
        field === "transformers" ? undefined : { directory, known: object, paths },
      );
      return false;
    });
  }
}

/** Any word of a plugin's config may name a file that it reads, or the program itself. */
function filesMentioned(config: Value, directory: string, files: Files): string[] {
  return [...nodesOf(config, [])]
    .flatMap(([, value]) => (typeof value === "string" ? (value.match(/[^\s"'=,[\]{}]+/g) ?? []) : []))
    .map((word) => resolve(directory, word))
    .filter((path) => orNothing(() => files.kind(path)) === "file");
}

/** Kustomize splits a file into documents by its bytes, and so silently reads only the first of UTF-16. */
function lostDocuments({ isUtf16 }: TextSource, [, second]: readonly Sourced[]): Finding[] {
  if (!isUtf16 || !second) return [];
  const message = "Kustomize drops this document and all after it, since the file is UTF-16";
  return [errorAt(second.origin([]), { rule: "source/encoding", message, hint: "save it as UTF-8" })];
}

function refuseEndless(directory: string, above: readonly string[], shown: string): void {
  if (above.includes(directory)) {
    throw new FileError({
      rule: "kustomize/cycle",
      message: `${shown} includes itself`,
      hint: "remove this entry",
    });
  }
  if (above.length < LIMITS.includeDepth) return;
  const message = `kustomizations are nested past the limit of ${LIMITS.includeDepth} levels`;
  throw new FileError({ rule: "kustomize/limit", message, hint: "flatten the tree" });
}

function refuseVast(visits: number): void {
  if (visits <= LIMITS.includeCount) return;
  const message = `this kustomization includes more than the limit of ${LIMITS.includeCount} folders`;
  throw new FileError({ rule: "kustomize/limit", message, hint: "include each base once" });
}
