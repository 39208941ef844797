import type { Controller } from "./controller.ts";

/** Each row is `"name": async () => (await import("./controllers/name/controller.ts")).controller`. */
export const CONTROLLERS: Readonly<Record<string, () => Promise<Controller>>> = {
  "pass-secret": async () => (await import("./controllers/pass-secret/controller.ts")).controller,
  "compute-firewall": async () => (await import("./controllers/compute-firewall/controller.ts")).controller,
};
