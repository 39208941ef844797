import type { CommandModule } from "./command.ts";

interface Listing {
  readonly summary: string;
  /** Only the command that is run gets loaded. */
  readonly load: () => Promise<CommandModule>;
}

export const COMMANDS: Readonly<Record<string, Listing>> = {
  check: { summary: "find mistakes and risks, offline", load: () => import("./check.ts") },
  diff: { summary: "say what a change means, on which clusters", load: () => import("./diff.ts") },
  build: { summary: "print the plain manifests that the sources give", load: () => import("./build.ts") },
  "can-i": { summary: "say whether the sources allow a request", load: () => import("./can-i.ts") },
  "who-can": { summary: "list who may make a request, and how", load: () => import("./who-can.ts") },
  reach: { summary: "say whether firewall rules let traffic through", load: () => import("./reach.ts") },
  audit: { summary: "evaluate policies on live or saved clusters", load: () => import("./audit.ts") },
  snapshot: { summary: "save what audit needs from live clusters", load: () => import("./snapshot.ts") },
  apply: { summary: "put what the sources give on live clusters", load: () => import("./apply.ts") },
  kubeconfig: {
    summary: "issue credentials for declared users and accounts",
    load: () => import("./kubeconfig.ts"),
  },
  operator: {
    summary: "run the PassSecret and ComputeFirewall controllers",
    load: async () => (await import("./operator.ts")).operatorCommand(),
  },
  crds: { summary: "print the operator's CustomResourceDefinitions", load: () => import("./crds.ts") },
  init: { summary: "draft a fleetward.yaml", load: () => import("./init.ts") },
  explain: { summary: "describe a rule", load: () => import("./explain.ts") },
  plugin: { summary: "put PolicyGenerator where Kustomize looks for it", load: () => import("./plugin.ts") },
  completion: { summary: "print a shell completion script", load: () => import("./completion.ts") },
};
