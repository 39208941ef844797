import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Clone } from "../../../adapters/pass-store/clone.ts";
import { Git } from "../../../adapters/pass-store/git.ts";
import { PassStore } from "../../../adapters/pass-store/store.ts";
import type { Environment } from "../../../adapters/programs.ts";
import type { PassSecretConfig } from "./config.ts";

/** The store's processes, and a temporary clone, last until the signal. */
export function openStore(config: PassSecretConfig, env: Environment, signal: AbortSignal): PassStore {
  const directory = config.directory ?? mkdtempSync(join(tmpdir(), "fleetward-store-"));
  // A folder of its own, since the directory may hold pass-operator's clone or somebody's store.
  const git = new Git(join(directory, "fleetward.git"), env, signal);
  if (!config.directory)
    signal.addEventListener("abort", () =>
      rmSync(directory, { recursive: true, force: true, maxRetries: 5 }),
    );
  return new PassStore(new Clone(git, config.remote), config.keyring, config.trust);
}
