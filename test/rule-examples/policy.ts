import {
  at,
  FLAGS,
  inProduction,
  INVENTORY,
  manifests,
  musthave,
  OCM,
  placement,
  placementBinding,
  policy,
  withFiles,
} from "../support/rule-examples.ts";

const fleet = (...texts) => withFiles(INVENTORY, manifests(...texts));
const holding = (content) => fleet(policy("p", { content }), inProduction("p"));
const requiring = (from, to) => holding(musthave(FLAGS.replace(from, to)));
const selecting = (selector) =>
  fleet(policy("p"), placement("chosen", selector), placementBinding("b", "chosen", "p"));
const waiting = (name, other) =>
  policy(name, {
    spec: `dependencies: [{apiVersion: ${OCM}/v1, kind: Policy, name: ${other}, compliance: Compliant}]`,
  });
const envIn = (values) => `matchExpressions: [{key: env, operator: In, values: [${values}]}]`;
const INNER = `{apiVersion: ${OCM}/v1, kind: Policy, metadata: {name: inner, namespace: policies}, spec: {disabled: false, policy-templates: []}}`;

export const EXAMPLES = {
  "policy/circular-dependency": fleet(
    waiting("p", "«q→r»"),
    waiting("q", "p"),
    policy("r"),
    inProduction("p", "q", "r"),
  ),
  "policy/contradiction": fleet(
    policy("p"),
    policy("q", { content: musthave(FLAGS.replace("strict", "«lax→strict»")) }),
    inProduction("p", "q"),
  ),
  "policy/dangling-binding": fleet(policy("p"), inProduction("«q→p»")),
  "policy/dependency-not-placed": at(
    "dependencies",
    fleet(
      waiting("p", "q"),
      policy("q"),
      inProduction("p"),
      placement("other", "{matchLabels: {env: «staging→prod»}}"),
      placementBinding("b", "other", "q"),
    ),
  ),
  "policy/empty-selector": selecting("{«→matchLabels: {env: prod}»}"),
  "policy/further-namespaces": holding(
    `namespaceSelector: {include: [«web-*→web»]}\n          ${musthave(FLAGS.replace(", namespace: web", ""))}`,
  ),
  "policy/impossible-selector": selecting(`{matchLabels: {env: prod}, ${envIn("«staging→prod»")}}`),
  "policy/invalid-template": requiring("kind: ConfigMap, ", "«→$&»"),
  "policy/missing-dependency": fleet(waiting("p", "«gone→q»"), policy("q"), inProduction("p", "q")),
  "policy/misspelt-label": selecting(`{${envIn("prod, «stagign→staging»")}}`),
  "policy/name-collision": fleet(policy("p"), policy("q", { template: "«p→q»" }), inProduction("p", "q")),
  "policy/name-too-long": fleet(policy(`${"p".repeat(54)}«p→»`, { template: "p" })),
  "policy/nested": holding(musthave(`«${INNER}→${FLAGS}»`)),
  "policy/never-enforced": requiring("name: flags, ", "«→$&»"),
  "policy/no-namespace": requiring(", namespace: web", "«→$&»"),
  "policy/raw-not-a-list": holding(
    `object-templates-raw: '«→[»{complianceType: musthave, objectDefinition: ${FLAGS}}«→]»'`,
  ),
  "policy/selector-matches-nothing": selecting("{matchLabels: {env: «live→prod»}}"),
  "policy/templated": requiring("strict", `«'{{ fromClusterClaim "mode" }}'→strict»`),
  "policy/unplaced": at("name: q", fleet(policy("p"), policy("q"), inProduction("p", "«p→q»"))),
};
