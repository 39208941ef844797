import { object, RBAC } from "../support/rule-examples.ts";

const BINDING = object(
  `${RBAC}/v1`,
  "ClusterRoleBinding",
  "viewers",
  `roleRef: {apiGroup: ${RBAC}, kind: ClusterRole, name: view}`,
  "subjects: [{kind: User, name: dev}]",
);
const FIREWALL = object(
  "compute.cnrm.cloud.google.com/v1beta1",
  "ComputeFirewall",
  "net/https",
  'spec: {networkRef: {name: main}, sourceRanges: [0.0.0.0/0], allow: [{protocol: tcp, ports: ["443"]}]}',
);
const PODS = '"user": "dev", "verb": "get", "resource": "pods"';

const canI = (line) => ({
  files: { "questions.jsonl": `{${PODS}}\n${line}\n`, "all.yaml": BINDING },
  command: "can-i --batch questions.jsonl",
});

export const EXAMPLES = {
  "batch/bad-question": canI(`{${PODS}«→}»`),
  "batch/failed-assertion": canI(`{${PODS}, "allowed": «false→true»}`),
  "batch/unknown-field": canI(`{${PODS}, "«namspace→namespace»": "web"}`),
  "batch/wrong-type": canI(`{${PODS}, "groups": «"devs"→["devs"]»}`),
  "batch/wrong-value": {
    files: {
      "questions.jsonl":
        '\n{"direction": "«INWARD→INGRESS»", "protocol": "tcp", "port": 443, "source": {"ip": "203.0.113.7"}}\n',
      "all.yaml": FIREWALL,
    },
    command: "reach --batch questions.jsonl",
  },
};
