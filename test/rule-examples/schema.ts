import { configMap, manifests, object } from "../support/rule-examples.ts";

const service = (spec) => manifests(object("v1", "Service", "web/shop", `spec: {${spec}}`));

export const EXAMPLES = {
  "schema/broken-constraint": manifests(
    "apiVersion: v1\nkind: Namespace\nmetadata: {name: web, labels: {pod-security.kubernetes.io/enforce: «strict→restricted»}}\n",
  ),
  "schema/invalid-name": manifests(configMap("web/«My_Settings→my-settings»")),
  "schema/missing-field": service("ports: [{name: http«→, port: 80»}]"),
  "schema/unknown-field": service("«prots→ports»: [{port: 80}]"),
  "schema/unknown-kind": manifests(object("v1", "«ConfigMop→ConfigMap»", "web/settings")),
  "schema/wrong-type": service('ports: [{port: «"80"→80»}]'),
  "schema/wrong-value": service("type: «ClusterIp→ClusterIP», ports: [{port: 80}]"),
};
