import { basename, join, resolve } from "node:path";
import { FileError, fileProblem, type Files } from "../../core/files.ts";
import { errorAt, type Problem } from "../../core/finding.ts";
import { isInside } from "../../core/paths.ts";
import { combine, rendered, type Rendered } from "../../model/rendered.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { generate } from "./generate.ts";
import type { LoadedEntry, Loader } from "./loader.ts";
import type { ConfigDocument } from "./read-config.ts";
import { holdsAccess, isVariableFile } from "../access/recognise.ts";
import { isTerraformFile } from "../terraform/modules/file-names.ts";
import type { RenderContext } from "../../model/context.ts";

/** Where a config's paths start, and the kustomizations being built around it. */
interface Home {
  readonly directory: string;
  readonly trail: readonly string[];
}

/** Generates one config, whose paths are relative to `home.directory`. */
export function renderGenerator(
  config: ConfigDocument,
  home: Home,
  context: RenderContext,
): Promise<Rendered> {
  return generate(config, loaderFor(home, context), context.options.defaultPlacement ?? "Placement");
}

/** Builds a kustomization with its generators. Throws a `FileError` when the folder is not one. */
export async function renderKustomizeFolder(
  home: Home,
  order: "sorted" | "declared",
  context: RenderContext,
): Promise<Rendered> {
  const { renderKustomization } = await import("../kustomize/render.ts");
  return renderKustomization(
    {
      ...home,
      order,
      generate: (config, directory, trail) => renderGenerator(config, { directory, trail }, context),
    },
    context,
  );
}

function loaderFor(home: Home, context: RenderContext): Loader {
  const files = context.plugin?.files ?? context.files;
  // Many policies may name one path.
  const loaded = new Map<string, Promise<LoadedEntry>>();
  const load = (path: string): Promise<LoadedEntry> => {
    const entry = loaded.get(path) ?? loadEntry(path, home, context);
    loaded.set(path, entry);
    return entry;
  };
  return {
    async entries(requests) {
      const entries = await Promise.all(
        requests.map(({ path, at }) =>
          load(path).catch((error: unknown) => ({
            ...rendered({ findings: [errorAt(at(), fileProblem(error))] }),
            isFile: false,
          })),
        ),
      );
      return entries.some(holdsAccess)
        ? (await import("../access/link.ts")).expandEntries(entries, context)
        : entries;
    },
    readSchema: (path) => files.read(belowHome(path, home, files)),
    readPlacement: (path) => files.read(resolve(home.directory, path)),
  };
}

/** Upstream's rule: a manifest or schema lies strictly below the folder that the generator runs in. */
function belowHome(written: string, { directory }: Home, files: Files): string {
  const path = resolve(directory, written);
  const refusal = (where: string): FileError =>
    new FileError({
      rule: "generator/path-outside",
      message: `${written} ${where} the folder that this config's paths start from`,
      hint: "name a file or folder below it; to use files elsewhere, list them in a kustomization below it",
    });
  if (!isInside(directory, path) && !files.kind(path)) throw refusal("is outside");
  const real = files.realPath(path);
  if (real === directory) throw refusal("is");
  if (!isInside(directory, real)) throw refusal("is outside");
  return path;
}

async function loadEntry(written: string, home: Home, context: RenderContext): Promise<LoadedEntry> {
  const files = context.plugin?.files ?? context.files;
  const path = belowHome(written, home, files);
  if (files.kind(path) === "file" && isVariableFile(path)) {
    const { readAccessVariables } = await import("../access/variable-file.ts");
    return { ...readAccessVariables(path, context), isFile: true };
  }
  if (files.kind(path) === "file" && isTerraformFile(basename(path)))
    return { ...(await import("../terraform/render.ts")).renderTerraformFile(path, context), isFile: false };
  if (files.kind(path) === "file") return { ...loadFile(path, files), isFile: true };
  const names = files.list(path);
  if (names.includes("kustomization.yaml") || names.includes("kustomization.yml")) {
    return {
      ...(await renderKustomizeFolder({ ...home, directory: path }, "declared", context)),
      isFile: false,
    };
  }
  const terraform =
    names.some(isTerraformFile) && (await import("./terraform-entry.ts")).renderTerraformEntry(path, context);
  if (terraform) return { ...terraform, isFile: false };
  const manifests = names.filter((name) => /\.ya?ml$/.test(name)).map((name) => join(path, name));
  const parts = manifests
    .filter((file) => files.kind(file) !== "directory")
    .map((file) => readObjects(files.read(file), "kustomize"));
  return { ...combine(parts), isFile: false };
}

function loadFile(path: string, files: Files): Rendered {
  const read = readObjects(files.read(path), "kustomize");
  if (read.objects.length > 0 || read.findings.length > 0) return read;
  const problem: Problem = {
    rule: "generator/empty-manifest",
    message: `${files.display(path)} holds no objects`,
    hint: "add one, or remove this entry",
  };
  throw new FileError(problem);
}
