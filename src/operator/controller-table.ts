import type { Controller } from "./controller.ts";

/** Each row is `"name": async () => (await import("./controllers/name/controller.ts")).controller`. */
export const CONTROLLERS: Readonly<Record<string, () => Promise<Controller>>> = {};
