import { DATA_FILE } from "../core/manifests.ts";
import { FLEETWARD_GROUP, KUSTOMIZATION_FILE } from "../core/well-known.ts";
import { TERRAFORM_FILE, VARIABLE_FILE } from "../languages/hcl/file-names.ts";
import type { SourceRow } from "../model/source.ts";
import { looksLikeAccessVariables, UNNAMED_VARIABLES } from "./access/recognise.ts";
import { isSurelyListing, mayBeListing } from "./gcp-listing/recognise.ts";
import { MANIFEST_FILES } from "./manifests/recognise.ts";
import { isPlainTerraform, SECRET_TERRAFORM, terraformEnvironment } from "./terraform/recognise.ts";

/** The order matters: an earlier row has the first claim on a file, and the last takes whatever is left. */
export const SOURCES: readonly SourceRow[] = [
  {
    id: "kustomize",
    rootKind: "kustomization",
    secretSigns: /secretGenerator/i,
    files: [{ name: KUSTOMIZATION_FILE, is: "folder" }],
    reasons: {
      "kustomize/remote": "remote base",
      "kustomize/helm": "Helm chart",
      "kustomize/plugin": "Kustomize plugin",
      "kustomize/not-installed": "Kustomize is not installed",
    },
    load: async () => (await import("./kustomize/index.ts")).kustomize,
    rules: async () => (await import("./kustomize/rules.ts")).KUSTOMIZE_RULES,
  },
  {
    id: "kpt",
    secretSigns: /setters/i,
    files: [{ name: /^Kptfile$/, is: "package" }],
    reasons: { "kpt/function": "kpt function" },
    load: async () => (await import("./kpt/index.ts")).kpt,
    rules: async () => (await import("./kpt/rules.ts")).KPT_RULES,
  },
  {
    id: "pass-store",
    // Where the path of an entry belongs, people paste its value by mistake.
    secretSigns: /encryptedData/i,
    files: [{ name: /^\.gpg-id$/, is: "file" }],
    givesOnlyFacts: true,
    load: async () => (await import("./pass-store/index.ts")).passStore,
    rules: async () => [],
  },
  {
    id: "access",
    files: [
      { name: VARIABLE_FILE, text: looksLikeAccessVariables, is: "file" },
      { name: VARIABLE_FILE, is: UNNAMED_VARIABLES },
    ],
    mayRender: (_, name) => VARIABLE_FILE.test(name),
    mayQuote: (path, text) => (VARIABLE_FILE.test(path) ? !SECRET_TERRAFORM.test(text) : undefined),
    reads: [{ group: FLEETWARD_GROUP, kind: "Access" }],
    echoes: [[/^access\/undeclared-/, /^rbac\/missing-/]],
    load: async () => (await import("./access/index.ts")).access,
    rules: async () => (await import("./access/rules.ts")).ACCESS_RULES,
  },
  {
    id: "terraform",
    comparer: async () => (await import("./terraform/changes/unevaluated.ts")).comparer,
    files: [
      { name: TERRAFORM_FILE, is: "folder" },
      {
        name: DATA_FILE,
        text: (text) => /"format_version"\s*:/.test(text) && /"terraform_version"\s*:/.test(text),
        is: "loose",
      },
    ],
    mayRender: (text) => text.includes("format_version"),
    sensitiveFiles: TERRAFORM_FILE,
    mayMatch: (path) => !TERRAFORM_FILE.test(path),
    inherits: terraformEnvironment,
    mayQuote: (path, _, root) => isPlainTerraform(path, root),
    downloads: [".terraform", ".terragrunt-cache"],
    // A module may only hash a manifest, or test for it, and leave applying it to a script.
    onlyConsults: { reason: "manifests that Terraform looks at but makes no object of", cause: "skipped" },
    load: async () => (await import("./terraform/index.ts")).terraform,
    rules: async () => (await import("./terraform/rules.ts")).TERRAFORM_RULES,
  },
  {
    id: "generator",
    files: [
      { name: DATA_FILE, text: (text) => /\bkind["']?: *["']?PolicyGenerator\b/.test(text), is: "file" },
      {
        name: DATA_FILE,
        text: (text) => /^object-templates(-raw)?:/m.test(text),
        is: { reason: "policy fragments that no generator includes", cause: "skipped" },
        isGuess: true,
      },
    ],
    mayRender: (text) => text.includes("PolicyGenerator"),
    echoes: [
      [/^generator\//, /^schema\//],
      [/^generator\/(invalid-name|invalid-selector|name-collision|unknown-value)$/, /^policy\//],
    ],
    load: async () => (await import("./generator/index.ts")).generator,
    rules: async () => (await import("./generator/rules.ts")).GENERATOR_RULES,
  },
  {
    id: "gcp-listing",
    files: [
      { name: DATA_FILE, text: isSurelyListing, is: "loose" },
      { name: DATA_FILE, text: mayBeListing, is: "loose", isGuess: true },
    ],
    mayRender: mayBeListing,
    load: async () => (await import("./gcp-listing/index.ts")).gcpListing,
    rules: async () => [],
  },
  {
    id: "manifests",
    files: MANIFEST_FILES,
    mayRender: () => true,
    load: async () => (await import("./manifests/index.ts")).manifests,
    rules: async () => (await import("./manifests/rules.ts")).MANIFEST_RULES,
  },
];
