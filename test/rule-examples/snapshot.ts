import {
  at,
  configMap,
  documents,
  inProduction,
  INVENTORY,
  object,
  policy,
} from "../support/rule-examples.ts";

const FLAGS = configMap("web/flags", "data: {mode: strict}");
const audited = (files) => ({
  files: { "hub/all.yaml": documents(policy("p"), inProduction("p")), "saved/east/a.yaml": FLAGS, ...files },
  command: "audit hub --snapshot saved/east",
});

export const EXAMPLES = {
  "snapshot/duplicate-object": at(
    "apiVersion",
    audited({ ...INVENTORY, "saved/east/b.yaml": FLAGS.replace("flags", "«flags→other»") }),
  ),
  "snapshot/unlisted-cluster": {
    ...at(
      "apiVersion: cluster.",
      audited({ "«→fleetward.yaml»": INVENTORY["fleetward.yaml"] }),
      "hub/all.yaml",
    ),
    isCause: true,
  },
  "snapshot/unreadable": {
    files: { "east/all.yaml": object("v1", "Namespace", "web").replace("}", "«→}»") },
    command: "check --snapshot east",
    file: "<east>",
  },
};
