import { manifests, object } from "../support/rule-examples.ts";

export const EXAMPLES = {
  "wrapper/not-followed": manifests(
    object(
      "template.openshift.io/v1",
      "Template",
      "web/settings",
      "parameters: [{name: MODE«→, value: strict»}]",
      "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, namespace: web}, data: {mode: '${MODE}'}}]",
    ),
  ),
};
