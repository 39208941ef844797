// Which files are sources. A new format needs a row in ROWS or LISTINGS, and its routing in ../render.ts.
import { basename } from "node:path";
import { fileSource } from "../../core/text-source.ts";
import { childOf, isList, isMap, stringAt } from "../../core/value.ts";
import { HIDDEN_BREAKS } from "../../core/yaml/invisible.ts";
import { readYaml } from "../../core/yaml/read.ts";
import { mayBeListing } from "../../sources/gcp-listing/recognise.ts";
import { isVariableFile, looksLikeAccessVariables } from "../../sources/access/recognise.ts";
import { isTerraformFile } from "../../sources/terraform/modules/file-names.ts";
import { KUSTOMIZATION_NAMES } from "../../sources/kustomize/kustomization.ts";

export const CONFIG_NAME = "fleetward.yaml";

/** A file is a source of some kind, or is skipped for a reason. */
export type FileType =
  | {
      readonly is:
        | "kustomization"
        | "terraform"
        | "kpt"
        | "pass-store"
        | "generator"
        | "access"
        | "manifests";
    }
  | { readonly is: "skipped"; readonly reason: string };

interface Row {
  readonly name: (name: string) => boolean;
  readonly text?: (text: string) => boolean;
  readonly type: FileType;
}

export const NOT_KUBERNETES = "not Kubernetes";
export const ONLY_COMMENTS = "only comments";
export const ONLY_CONSULTED = "manifests that Terraform looks at but makes no object of";
const OTHER_TOOLS = "settings of other tools";

/** Whether files that are skipped for this reason could still reach a cluster by some way that we do not see. */
export function mayHoldObjects(reason: string): boolean {
  return ![NOT_KUBERNETES, ONLY_COMMENTS, OTHER_TOOLS].includes(reason);
}

const isData = (name: string): boolean => /\.(ya?ml|json)$/i.test(name);
const named = (wanted: string) => (name: string) => name === wanted;
const having = (pattern: RegExp) => (text: string) => pattern.test(text);
const skipped = (reason: string): FileType => ({ is: "skipped", reason });

/** Programs whose settings are written as objects that no cluster takes. */
const TOOLS =
  /^(builtin|skaffold|([\w.]+\.config|kubeadm|audit)\.k8s\.io|(kind|clusterctl\.cluster)\.x-k8s\.io|(fn\.)?kpt\.dev|test\.gatekeeper\.sh|(cli|chainsaw)\.kyverno\.io|kuttl\.dev|k3d\.io|eksctl\.io|backstage\.io)(\/|$)/;

function configuresTool(text: string): boolean {
  const versions = text.matchAll(/^apiVersion: *["']?([^\s"']+)/gm);
  let count = 0;
  for (const [, version = ""] of versions) {
    if (!TOOLS.test(version)) return /^kind: *Config\s*$/m.test(text) && !/^metadata:/m.test(text);
    count += 1;
  }
  return count > 0;
}

function hasFields(text: string, before: string): boolean {
  const has = (field: string): boolean => new RegExp(`${before}["']?${field}["']?\\s*:`, "m").test(text);
  // Any two, so that a manifest which misspells the third is still one.
  return ["apiVersion", "kind", "metadata"].filter(has).length >= 2;
}

function looksLikeManifest(text: string): boolean {
  if (/^\s*\{\s*"/.test(text)) return hasFields(text, String.raw`(^\s{0,4}|^\{[^{]*,\s*|^\{\s*)`);
  // A whole document may be indented, and a stray space is the commonest way to break one.
  const indent = /^(?!---)( *)[^\s#]/m.exec(text)?.[1] ?? "";
  return hasFields(text, `^(${indent})? ?`);
}

/**
 * Whether parsing finds an object for a cluster. Patterns miss some ways to write one, such as JSON
 * among YAML or an escape in a key, so they alone must not decide that a file is left out.
 */
function holdsObjects(text: string): boolean {
  if (!/apiVersion|\\[xuU\r\n]|!\S*binary/.test(text)) return false;
  const { documents } = readYaml(fileSource("", text), "kubectl");
  return documents
    .flatMap(({ object }) => object)
    .some((object) => {
      const version = stringAt(object, "apiVersion");
      const hasBody = isMap(childOf(object, "metadata")) || isList(childOf(object, "items"));
      return (
        hasBody && version !== undefined && !TOOLS.test(version) && stringAt(object, "kind") !== undefined
      );
    });
}

/** Without what hides a source from patterns: UTF-16's zero bytes, byte-order marks and unusual line breaks. */
function visible(text: string): string {
  return text.replaceAll("\0", "").replaceAll("\ufeff", "").replaceAll(HIDDEN_BREAKS, "\n");
}

/** The output of other tools that is read as a source, each known by the words that it always holds. */
const LISTINGS: readonly (readonly RegExp[])[] = [
  [/\bkind"?: *"?compute#firewall/],
  [/"format_version"\s*:/, /"terraform_version"\s*:/],
];

/** Whether a text is plainly meant as a source, so that failing to read it is an error. */
export function isSurelySource(written: string): boolean {
  const text = visible(written);
  const isListing = (marks: readonly RegExp[]): boolean => marks.every((mark) => mark.test(text));
  return looksLikeManifest(text) || LISTINGS.some(isListing) || holdsObjects(text);
}

/** The first row that fits decides. A file that fits none is of no interest, and is not even listed. */
const ROWS: readonly Row[] = [
  { name: (name) => KUSTOMIZATION_NAMES.includes(name), type: { is: "kustomization" } },
  { name: isTerraformFile, type: { is: "terraform" } },
  { name: named("Kptfile"), type: { is: "kpt" } },
  { name: named(".gpg-id"), type: { is: "pass-store" } },
  {
    name: (name) =>
      /\.(jsonnet|cue|ya?ml\.(j2|jinja2?|(go|tf)?tm?pl|template))$|^terragrunt\.hcl$/.test(name),
    type: skipped("in languages that are not read"),
  },
  { name: named(CONFIG_NAME), type: skipped("fleets of their own: name the folder to read one") },
  {
    name: (name) => /^(fleetward|kustomization)\.ya?ml$/i.test(name),
    text: (text) => !holdsObjects(text),
    type: skipped("misnamed: write fleetward.yaml or kustomization.yaml"),
  },
  {
    name: (name) => isData(name) || isVariableFile(name),
    text: having(
      /^(version https:\/\/git-lfs\.github\.com\/spec\/v1\s+oid \S+\s+size \d+\s*$|GITCRYPT(?!\w*\s*[:=]))/,
    ),
    type: skipped("Git LFS pointers, and files that git-crypt has locked"),
  },
  {
    name: isData,
    text: (text) => /^kind: ENC\[/m.test(text) && !/^kind: (?!ENC\[)/m.test(text),
    type: skipped("wholly encrypted with SOPS"),
  },
  { name: isVariableFile, text: looksLikeAccessVariables, type: { is: "access" } },
  { name: isVariableFile, type: skipped("variable files that no source names") },
  { name: isData, text: having(/\bkind["']?: *["']?PolicyGenerator\b/), type: { is: "generator" } },
  {
    name: isData,
    text: (text) => configuresTool(text) && !holdsObjects(text),
    type: skipped(OTHER_TOOLS),
  },
  {
    name: isData,
    text: (text) => /^object-templates(-raw)?:/m.test(text) && !isSurelySource(text),
    type: skipped("policy fragments that no generator includes"),
  },
  { name: isData, text: mayBeListing, type: { is: "manifests" } },
  { name: isData, text: isSurelySource, type: { is: "manifests" } },
  // Only parsing can tell.
  { name: isData, text: (text) => hasFields(text, String.raw`(?<!\w)`), type: { is: "manifests" } },
  { name: isData, type: skipped(NOT_KUBERNETES) },
];

export function isOfInterest(path: string): boolean {
  const name = basename(path);
  return ROWS.some((row) => row.name(name));
}

/** `read` is called only if the name does not decide. */
export function fileTypeOf(path: string, read: () => string): FileType {
  const name = basename(path);
  let text: string | undefined;
  const fits = (row: Row): boolean => row.name(name) && (row.text?.((text ??= visible(read()))) ?? true);
  return ROWS.find(fits)?.type ?? skipped(NOT_KUBERNETES);
}
