import type { Area } from "../../model/rule-group.ts";

interface Listing {
  /** The area is loaded only if the sources hold an object, or a root, of one of these kinds. */
  readonly kinds?: readonly string[];
  readonly load: () => Promise<{ readonly areas: readonly Area[] }>;
}

/** Every rule of `check`. Each row is a module that exports `areas`, made with the helpers of area.ts. */
export const AREAS: readonly Listing[] = [
  { load: () => import("../../analyses/schema/check.ts") },
  { load: () => import("../../analyses/policy/check.ts") },
  {
    kinds: ["ComputeFirewall", "google_compute_firewall", "compute#firewall"],
    load: () => import("../../analyses/firewall/check.ts"),
  },
  {
    kinds: ["Application", "ApplicationSet", "Kustomization"],
    load: () => import("../../analyses/gitops/check.ts"),
  },
  { load: () => import("../../analyses/policy/templates.ts") },
  {
    kinds: ["PassSecret", "PassSecretGrant", "pass-store"],
    load: () => import("../../analyses/secrets/check.ts"),
  },
  { load: () => import("../../analyses/rbac/check.ts") },
];
