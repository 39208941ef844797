import { execFile } from "node:child_process";
import { writeYamlDocuments } from "../../src/core/yaml/write.ts";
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

/** A folder with the objects in one manifest, or with the given files. */
export const sources = (given) =>
  folder(Array.isArray(given) ? { "all.yaml": writeYamlDocuments(given) } : given);

/** Runs `fleetward apply` without blocking, so that a proxy in this process can answer it. */
export function startApply(kubeconfig, given, flags) {
  const args = [built("fleetward"), "apply", "--kubeconfig", kubeconfig, ...flags];
  let child;
  const done = new Promise((resolve) => {
    child = execFile(process.execPath, args, { cwd: sources(given) }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
  return { child, done };
}
