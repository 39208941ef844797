import type { Controller } from "../../controller.ts";
import { crds } from "./crds.ts";
import { SETTINGS } from "./settings.ts";

export const controller: Controller = {
  settings: SETTINGS,
  crds,
  async prepare(settings, surroundings) {
    if (settings.releaseFinalizers)
      return (await import("./finalizer.ts")).releaseAll(
        surroundings.namespace,
        settings.dryRun !== undefined,
      );
    const config = await (await import("./config.ts")).readPassSecretConfig(settings, surroundings);
    if (settings.dryRun) return (await import("./dry-run.ts")).dryRun(config, surroundings);
    const { startPassSecret } = await import("./service.ts");
    return { start: (context) => startPassSecret(config, context) };
  },
};
