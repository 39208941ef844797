import type { RuleInfo } from "../../model/rule.ts";

export const KUSTOMIZE_RULES: readonly RuleInfo[] = [
  {
    id: "kustomize/cycle",
    severity: "error",
    title: "A kustomization includes itself",
    explanation: "It does so directly, through others or through a symbolic link.",
    fix: "Remove the entry or link that closes the circle.",
  },
  {
    id: "kustomize/failed",
    severity: "error",
    title: "Kustomize refused a kustomization",
    explanation: "The finding gives Kustomize's innermost cause, without any data that it quoted.",
    fix: "Correct what it names. `kustomize build` on the folder shows the whole message.",
  },
  {
    id: "kustomize/helm",
    severity: "warning",
    title: "A Helm chart was not rendered",
    explanation: "Running Helm may fetch charts, so it is off unless asked for. The root is partial.",
    fix: "Pass `--enable-helm`, or commit the rendered manifests.",
  },
  {
    id: "kustomize/invalid",
    severity: "error",
    title: "A kustomization is empty, or has an unknown or mistyped field",
    explanation: "Kustomize would refuse it.",
    fix: "Correct the field that the finding names.",
  },
  {
    id: "kustomize/limit",
    severity: "error",
    title: "A kustomization is too deep or too large to build",
    explanation: "The limits are far above real use.",
    fix: "Flatten the tree.",
  },
  {
    id: "kustomize/no-kustomization",
    severity: "error",
    title: "An included folder has no kustomization file, or several",
    explanation: "Kustomize needs exactly one.",
    fix: "Add one, remove the others, or list the folder's files one by one.",
  },
  {
    id: "kustomize/not-installed",
    severity: "warning",
    title: "A kustomization needs Kustomize, which is not installed",
    explanation:
      "Only those that just list local resources and generators are read without it. The root's objects are unknown.",
    fix: "Install `kustomize` or `kubectl`.",
  },
  {
    id: "kustomize/outside-folder",
    severity: "error",
    title: "A kustomization names a file outside its own folder",
    explanation: "Kustomize refuses that unless its load restrictor is turned off.",
    fix: "Move the file, or include its folder as a base.",
  },
  {
    id: "kustomize/plugin",
    severity: "warning",
    title: "A kustomization needs a plugin other than PolicyGenerator",
    explanation: "Plugins are code from the repository, and are never run. The root is partial.",
    fix: "Build it with Kustomize, and pass the result as a file or as `-`.",
  },
  {
    id: "kustomize/remote",
    severity: "warning",
    title: "A remote base was not fetched",
    explanation: "Offline commands open no connection. The root is partial.",
    fix: "Pass `--allow-remote`, or keep a copy in the repository.",
  },
];
