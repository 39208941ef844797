import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inProject } from "../../scripts/project.mjs";
import { CLUSTER_PROGRAMS, type Cluster } from "./cluster.ts";
import { run } from "./commands.ts";

/** What `installChart` needs: pass it to `describeWith`. */
export const CHART_PROGRAMS = [...CLUSTER_PROGRAMS, "helm"];

export const CHART = inProject("charts/fleetward");

/** Makes Helm and kubectl the cluster's administrator, with none of the user's own settings. */
export function helmVariables({ kubeconfig }: Pick<Cluster, "kubeconfig">) {
  const folder = dirname(kubeconfig);
  const homes = ["CACHE", "CONFIG", "DATA"].map((kind) => [`HELM_${kind}_HOME`, join(folder, "helm")]);
  return { ...Object.fromEntries(homes), KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, "cache") };
}

export function helm(cluster: Pick<Cluster, "kubeconfig">, args: string[], input = "") {
  return run("helm", args, { cwd: dirname(cluster.kubeconfig), input, env: helmVariables(cluster) });
}

/**
 * Installs or upgrades the release `fleetward`. No pod runs, so it returns what `startOperator` needs to
 * take the pod's place: a kubeconfig for the chart's service account, whose context names the namespace.
 */
export function installChart(cluster: Cluster, values: object = {}, namespace = "fleetward") {
  const install = ["upgrade", "--install", "fleetward", CHART, "--create-namespace", "--values", "-"];
  outputOf(helm(cluster, [...install, "--namespace", namespace], JSON.stringify(values)));
  const crds = outputOf(cluster.kubectl(["get", "crds", "-o", "name"])).match(/\S+/g) ?? [];
  if (crds.length > 0) outputOf(cluster.kubectl(["wait", "--for=condition=Established", ...crds]));
  return releaseIn(cluster, namespace);
}

/** The same for a release `fleetward` that is installed already. */
export function releaseIn(cluster: Cluster, namespace: string) {
  const get = ["get", "deployment", "fleetward", "--namespace", namespace, "-o", "json"];
  const pod = JSON.parse(outputOf(cluster.kubectl(get))).spec.template.spec;
  const token = outputOf(
    cluster.kubectl(["create", "token", pod.serviceAccountName, "-n", namespace]),
  ).trim();
  const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
  config.users = [{ name: "operator", user: { token } }];
  config.contexts[0].context = { cluster: "local", user: "operator", namespace };
  const kubeconfig = `${cluster.kubeconfig}-${namespace}`;
  writeFileSync(kubeconfig, JSON.stringify(config));
  return { kubeconfig, namespace, pod };
}

function outputOf({ status, stdout, stderr }: ReturnType<typeof run>) {
  if (status !== 0) throw new Error(stderr);
  return stdout;
}
