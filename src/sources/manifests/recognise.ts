// Which YAML and JSON files are manifests, and why the others are passed over.
import { DATA_FILE } from "../../core/manifests.ts";
import { fileSource } from "../../core/text-source.ts";
import { childOf, isList, isMap, stringAt } from "../../core/value.ts";
import { readYaml } from "../../core/yaml/read.ts";
import type { FileRule, Skip } from "../../model/source.ts";

const MOVE = "if it is for no cluster, move it out of this folder";

const SOPS = {
  reason: "wholly encrypted with SOPS",
  cause: "encrypted",
  gap: {
    where: "beside",
    what: "is wholly encrypted with SOPS",
    hint: "decrypt it before this run, or encrypt only values, with `encrypted_regex: ^(data|stringData)$`",
  },
} as const;

export const TEMPLATE: Skip = {
  reason: "templates that nothing includes",
  cause: "template",
  gap: { where: "deployed", what: "is a template", hint: `fill it in before this run; ${MOVE}` },
};

export const MANIFEST_FILES: readonly FileRule[] = [
  {
    name: /^Chart\.yaml$/,
    is: {
      reason: "Helm charts",
      cause: "template",
      coversFolder: true,
      gap: {
        // A chart is there to be installed, most often by something that the repository does not show.
        where: "anywhere",
        what: "marks a Helm chart",
        hint: "commit the output of `helm template`, or pass it as -",
      },
    },
  },
  {
    name: /\.(jsonnet|cue|ya?ml\.(j2|jinja2?|(go|tf)?tm?pl|template))$|^terragrunt\.hcl$/,
    is: {
      reason: "in languages that are not read",
      cause: "unsupported",
      gap: {
        where: "beside",
        what: "is in a language that is not evaluated",
        hint: `commit its output as YAML; ${MOVE}`,
      },
    },
  },
  {
    name: /^(fleetward|kustomization)\.ya?ml$/i,
    text: (text) => !holdsObjects(text),
    is: { reason: "misnamed: write fleetward.yaml or kustomization.yaml", cause: "skipped" },
  },
  {
    name: DATA_FILE,
    text: (text) => hidesKind(text) && /^(metadata|\s*"metadata"):/m.test(text),
    is: { ...SOPS, gap: { ...SOPS.gap, where: "anywhere" } },
  },
  { name: DATA_FILE, text: hidesKind, is: SOPS },
  {
    name: DATA_FILE,
    text: (text) => configuresTool(text) && !holdsObjects(text),
    is: { reason: "settings of other tools" },
  },
  { name: DATA_FILE, text: (text) => looksLikeManifest(text) || holdsObjects(text), is: "loose" },
  // Only parsing can tell.
  { name: DATA_FILE, text: (text) => hasFields(text, String.raw`(?<!\w)`), is: "loose", isGuess: true },
  { name: /\.ya?ml$/i, text: (text) => /^\{[{%]/m.test(text), is: TEMPLATE, isGuess: true },
  {
    name: DATA_FILE,
    text: (text) => /^(\$ANSIBLE_VAULT;|-----BEGIN |age-encryption\.org\/)|^\s*"data": "ENC\[/m.test(text),
    is: {
      reason: "encrypted",
      cause: "encrypted",
      gap: { where: "beside", what: "is encrypted", hint: `decrypt it before this run; ${MOVE}` },
    },
    isGuess: true,
  },
];

/** By default SOPS encrypts every value. In JSON, which it indents with tabs, the top level has one. */
function hidesKind(text: string): boolean {
  const kinds = [...text.matchAll(/^(?:kind|(?:\t| {0,4})"kind"): *["']?(\S*)/gm)];
  return kinds.length > 0 && kinds.every(([, kind]) => kind?.startsWith("ENC["));
}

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
