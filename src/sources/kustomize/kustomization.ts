import { join } from "node:path";
import { FileError, type Files } from "../../core/files.ts";
import { errorAt, type Finding } from "../../core/finding.ts";
import { startOf, within, type Sourced } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import { isList, listAt, setKey, type Value } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";

export const KUSTOMIZATION_NAMES: readonly string[] = [
  "kustomization.yaml",
  "kustomization.yml",
  "Kustomization",
];

/** The rule of the one unknown that is the machine's fault rather than the sources'. */
export const KUSTOMIZE_NOT_INSTALLED = "kustomize/not-installed";

export const PLUGIN_FIELDS = ["generators", "transformers", "validators"] as const;
const PATH_LISTS = ["resources", "bases", "components", ...PLUGIN_FIELDS];

const FIELDS = [
  ...PATH_LISTS,
  ..."apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels".split(" "),
  ..."commonAnnotations patches patchesStrategicMerge patchesJson6902 images imageTags replacements".split(
    " ",
  ),
  ..."replicas vars sortOptions crds configMapGenerator secretGenerator generatorOptions".split(" "),
  ..."helmGlobals helmCharts helmChartInflationGenerator configurations buildMetadata".split(" "),
];

/** Kustomize matches field names as Go's JSON decoder does, in any letter case. */
export function foldCase(key: string): string {
  return key.toUpperCase().toLowerCase();
}

const FIELDS_BY_FOLDED = new Map(FIELDS.map((field) => [foldCase(field), field]));

export function kustomizationNames(directory: string, files: Files): string[] {
  return files.list(directory).filter((name) => KUSTOMIZATION_NAMES.includes(name));
}

/** A folder's kustomization, with its own fields in their usual spelling. Throws a `FileError` if there is none. */
export function readKustomization(
  directory: string,
  files: Files,
): { kustomization: Sourced; findings: Finding[] } {
  const [name, second] = kustomizationNames(directory, files);
  if (!name || second) {
    throw new FileError({
      rule: "kustomize/no-kustomization",
      message: `${files.display(directory)} holds ${second ? `both ${name} and ${second}` : "no kustomization.yaml"}`,
      hint: second ? "remove one of them" : "add one there, or list the folder's files one by one",
    });
  }
  const path = join(directory, name);
  const read = readObjects(files.read(path), "kubectl");
  const written = read.objects[0] ?? { object: {}, origin: () => startOf(files.display(path)) };
  return read.findings.length > 0
    ? { kustomization: written, findings: [...read.findings] }
    : checked(written);
}

function checked(written: Sourced): { kustomization: Sourced; findings: Finding[] } {
  const findings: Finding[] = [];
  const object: Record<string, Value> = {};
  const spellings = new Map<string | number | undefined, string>();
  for (const [key, value] of Object.entries(written.object)) {
    const field = FIELDS_BY_FOLDED.get(foldCase(key));
    const mistake = field ? listMistake(field, value) : unknownField(key);
    if (mistake) findings.push(errorAt(written.origin([key]), { rule: "kustomize/invalid", ...mistake }));
    else if (field && value !== null) setKey(object, field, value);
    spellings.set(field, key);
  }
  if (Object.keys(written.object).every((key) => key === "apiVersion" || key === "kind")) {
    const problem = {
      message: "this kustomization is empty",
      hint: "list its resources, even as `resources: []`",
    };
    findings.push(errorAt(written.origin([]), { rule: "kustomize/invalid", ...problem }));
  }
  const origin: Sourced["origin"] = (at) =>
    written.origin(at.map((step, i) => (i === 0 && spellings.get(step)) || step));
  return { kustomization: { object, origin }, findings };
}

type Mistake = { readonly message: string; readonly hint: string } | undefined;

function unknownField(key: string): Mistake {
  return { message: `${key} is not a field of a kustomization`, hint: didYouMean(key, FIELDS, "remove it") };
}

function listMistake(field: string, value: Value): Mistake {
  const isFine = value === null || (isList(value) && value.every((item) => typeof item === "string"));
  if (isFine || !PATH_LISTS.includes(field)) return undefined;
  return {
    message: `${field} must be a list of paths`,
    hint: "write each as `- PATH`, and quote one that looks like a number",
  };
}

/** The entries of one of the lists of paths. */
export function pathsIn({ object, origin }: Sourced, field: string): Sourced<string>[] {
  return listAt(object, field).flatMap((path, i) =>
    typeof path === "string" ? [{ object: path, origin: within(origin, field, i) }] : [],
  );
}

/** What Kustomize would fetch with git or over HTTP. `USER@HOST` needs a path, or it is a file such as `getty@.service`. */
export function isRemote(path: string): boolean {
  return /^(git::|[a-z][a-z0-9+.-]*:\/\/|[a-z][\w-]*@[^/:]+[/:]|github\.com[/:])/i.test(path);
}

/** Several fields take either a path or the YAML itself. Kustomize fetches an address whatever follows it. */
export function isInline(entry: string): boolean {
  return !isRemote(entry) && /\n|: |^\s*\{/.test(entry);
}
