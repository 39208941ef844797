import type { Area } from "./area.ts";

interface Listing {
  /** The area is loaded only if the sources hold an object, or a root, of one of these kinds. */
  readonly kinds?: readonly string[];
  readonly load: () => Promise<{ readonly areas: readonly Area[] }>;
}

/** Every rule of `check`. Each row is a module that exports `areas`, made with the helpers of area.ts. */
export const AREAS: readonly Listing[] = [
  { load: () => import("./schemas.ts") },
  { load: () => import("./policies.ts") },
  {
    kinds: ["ComputeFirewall", "google_compute_firewall", "compute#firewall"],
    load: () => import("./firewall.ts"),
  },
  { kinds: ["Application", "ApplicationSet", "Kustomization"], load: () => import("./gitops.ts") },
  { load: () => import("./templates.ts") },
  { kinds: ["PassSecret", "PassSecretGrant", "pass-store"], load: () => import("./secrets.ts") },
  { load: () => import("./rbac.ts") },
];
