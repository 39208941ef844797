import { object, RBAC } from "../support/rule-examples.ts";

const ROLE = object(
  `${RBAC}/v1`,
  "ClusterRole",
  "vendor",
  'rules: [{apiGroups: [""], resources: [pods], verbs: ["*"]}]',
);
const waiving = (name, until) => ({
  files: {
    "fleetward.yaml": `waivers:\n  - {rule: rbac/wildcard, object: ClusterRole/${name}, reason: not ours, until: ${until}}\n`,
    "all.yaml": ROLE,
  },
});

export const EXAMPLES = {
  "waiver/expired": waiving("vendor", "«2001→2999»-01-01"),
  "waiver/stale": waiving("«gone→vendor»", "2999-01-01"),
};
