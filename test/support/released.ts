import { cpSync } from "node:fs";
import { join } from "node:path";
import { fleetward } from "./commands.ts";
import { folder } from "./folder.ts";

/** Opens a copy of a release's files, with `fleet/` and `snapshots/` in it. Its answers hold no wording. */
export function openRelease(original: string) {
  const top = folder();
  cpSync(original, top, { recursive: true });
  function json(args: string[], env = {}) {
    const { stdout, stderr } = fleetward([...args, "-o", "json"], {
      cwd: join(top, "fleet"),
      env: { FLEETWARD_SNAPSHOT_KEY: undefined, KUBECONFIG: join(top, "absent"), ...env },
    });
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
  return {
    top,
    json,
    /** By cluster, the verdict of each policy. */
    audit: (args: string[] = [], key?: string) => {
      const { clusters } = json(["audit", "--snapshot", "../snapshots", ...args], {
        FLEETWARD_SNAPSHOT_KEY: key,
      });
      const verdicts = (policies) =>
        Object.fromEntries(policies.map(({ name, compliant }) => [name, compliant]));
      return Object.fromEntries(
        clusters
          .filter(({ policies }) => policies.length > 0)
          .map(({ name, policies }) => [name, verdicts(policies)]),
      );
    },
  };
}

export const namesOf = (objects): string[] =>
  objects.map(({ kind, metadata }) => `${kind}/${metadata.namespace ?? ""}/${metadata.name}`).toSorted();

export const placesOf = (findings): string[] =>
  findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`).toSorted();
