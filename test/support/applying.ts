import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { writeYamlDocuments } from "../../src/core/yaml/write.ts";
import { startCluster } from "./cluster.ts";
import { built } from "./commands.ts";
import { folder } from "./folder.ts";

export const RBAC = "rbac.authorization.k8s.io";

export const object = (apiVersion, kind, path, fields = {}) => {
  const [name, namespace] = path.split("/").toReversed();
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) }, ...fields };
};
export const namespace = (name) => object("v1", "Namespace", name);
export const configMap = (path, data = { a: "1" }) => object("v1", "ConfigMap", path, { data });
export const binding = (path, role) =>
  object(`${RBAC}/v1`, "RoleBinding", path, {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
    subjects: [{ apiGroup: RBAC, kind: "Group", name: "support" }],
  });

export const crd = (kind, properties) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${kind.toLowerCase()}s.example.com`, {
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", properties } },
        },
      ],
    },
  });

export const annotated = (given, annotations) => ({ ...given, metadata: { ...given.metadata, annotations } });
export const yaml = (...objects) => writeYamlDocuments(objects);

/** A folder with the objects in one manifest, or with the given files. A path stands for itself. */
export function sources(given) {
  if (typeof given === "string") return given;
  return folder(Array.isArray(given) ? { "all.yaml": writeYamlDocuments(given) } : given);
}

export const LOCK = "fleetward.dev/lock";

/** Runs `fleetward apply` without blocking, so that a proxy in this process can answer it. */
export function startApply(kubeconfig, given, flags, env = {}) {
  const args = [built("fleetward"), "apply", "--kubeconfig", kubeconfig, ...flags];
  let child;
  const done = new Promise((resolve) => {
    child = execFile(
      process.execPath,
      args,
      { cwd: sources(given), env: { ...process.env, ...env } },
      (_, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
  return { child, done };
}

export const applyVia = (kubeconfig, given, ...flags) =>
  startApply(kubeconfig, given, ["--yes", ...flags]).done;

export async function expectApplied(running, summary, status = 0) {
  const result = await running;
  expect(result.stdout + result.stderr).toContain(`local: ${summary}\n`);
  expect(result.status).toBe(status);
  return result.stdout;
}

export async function expectRefused(running, words, status = 2) {
  const result = await running;
  expect(result.stdout + result.stderr).toContain(words);
  expect(result.status).toBe(status);
}

/** A control plane for the tests of one file, and the means to apply to it and look at it. */
export function useApplyCluster(options = {}) {
  const world = {
    apply: (given, ...flags) => applyVia(world.cluster.kubeconfig, given, ...flags),
    get: (kind, path) => {
      const [name, ns = "default"] = path.split("/").toReversed();
      const { stdout } = world.cluster.kubectl([
        "get",
        kind,
        name,
        "-n",
        ns,
        "-o",
        "json",
        "--ignore-not-found",
      ]);
      return stdout ? JSON.parse(stdout) : undefined;
    },
    names: (kind, ns) =>
      world.cluster.kubectl(["get", kind, "-n", ns, "-o", "name"]).stdout.match(/(?<=\/).+/g) ?? [],
    annotate: (kind, path, ...changes) => {
      const [name, ns = "default"] = path.split("/").toReversed();
      expect(
        world.cluster.kubectl(["annotate", "--overwrite", kind, name, "-n", ns, ...changes]).status,
      ).toBe(0);
    },
    /** Writes a changed copy of the administrator's kubeconfig. */
    kubeconfig: (change) => {
      const config = JSON.parse(readFileSync(world.cluster.kubeconfig, "utf8"));
      change(config);
      return join(folder({ config: JSON.stringify(config) }), "config");
    },
    kubectl: (args, given) =>
      expect(world.cluster.kubectl([...args, "-f", "-"], JSON.stringify(given)).status).toBe(0),
  };
  beforeAll(async () => {
    world.cluster = await startCluster(options);
  });
  afterAll(() => world.cluster?.stop());
  return world;
}
