import { loadFleet, type FleetRequest } from "../../src/engine/load.ts";
import type { Fleet } from "../../src/model/fleet.ts";
import { folder } from "./folder.ts";

export const fleetIn = (files: Parameters<typeof folder>[0], request: Partial<FleetRequest> = {}) =>
  loadFleet({ cwd: folder(files), env: process.env, ...request });

export const yaml = (...objects: object[]) => objects.map((object) => JSON.stringify(object)).join("\n---\n");

export const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;

export const rootsOf = ({ roots }: Fleet) =>
  roots.map(({ kind, path, status }) => `${status} ${kind} ${path}`);

export const skipsOf = ({ skipped }: Fleet) =>
  Object.fromEntries(skipped.map(({ reason, files }) => [reason, files]));
