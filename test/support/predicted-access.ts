import { expect } from "vitest";
import { connect } from "../../src/adapters/kube/client.ts";
import type { Cluster } from "./cluster.ts";
import { fleetward } from "./commands.ts";

const VERBS = ["get", "list", "create", "delete", "escalate"];
const OTHER_RULES = [{ apiGroups: [""], resources: ["secrets", "pods", "pods/exec", "nodes"] }];

/** Asks `can-i` and the cluster about every resource that the sources' roles name, and some that they may not. */
export async function expectAccessAsPredicted(cluster: Cluster, cwd: string, home: string, account: string) {
  const objects = JSON.parse(fleetward(["build", "-o", "json"], { cwd }).stdout);
  const rules = [...objects.flatMap((object) => object.rules ?? []), ...OTHER_RULES];
  const targets = new Set<string>(
    rules.flatMap(({ apiGroups, resources }) =>
      apiGroups.flatMap((group) => resources.map((name) => `${group}/${name}`)),
    ),
  );
  const user = `system:serviceaccount:${home}:${account}`;
  const questions = [...targets].flatMap((target) => {
    const [group, resource, subresource = ""] = target.split("/");
    return VERBS.flatMap((verb) =>
      [home, "default"].map((namespace) => ({ verb, group, resource, subresource, namespace })),
    );
  });
  const input = questions.map((question) => JSON.stringify({ user, groups: [], ...question })).join("\n");
  const { stdout } = fleetward(["can-i", "--batch", "-"], { cwd, input });
  const predicted = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).allowed);

  const client = connect({ kubeconfig: cluster.kubeconfig, cwd, env: {} });
  const reviews = { apiVersion: "authorization.k8s.io/v1", plural: "subjectaccessreviews" };
  const actual = [];
  for (const resourceAttributes of questions)
    actual.push((await client.create(reviews, { spec: { user, resourceAttributes } })).status.allowed);
  client.close();
  const labelled = (answers) =>
    questions.map((question, i) => `${Object.values(question).join(" ")}: ${answers[i]}`);
  expect(labelled(predicted)).toEqual(labelled(actual));
  expect(new Set(actual)).toEqual(new Set([true, false]));
}
