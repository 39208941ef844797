import { generator, generatorConfig, patching, WIDGET_KIND } from "../support/generator-examples.ts";
import {
  at,
  configMap,
  documents,
  object,
  OCM,
  placement,
  policy,
  withFiles,
} from "../support/rule-examples.ts";

const A = configMap("web/a");
const TWO = documents(A, configMap("web/b"));
const IS_A = "apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: web}";
const POD = object(
  "v1",
  "Pod",
  "web/shop",
  "spec:\n  containers:\n    - {name: shop, image: shop, ports: [{containerPort: 80, protocol: TCP}]}",
);
const CONSTRAINT = "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: NeedTeam\n";

const onPolicy = (text) => generator({ policy: text });
const selecting = (selector) => onPolicy(`placement:\n  labelSelector: ${selector}`);
const second = (fields) => `- {${fields}, manifests: [{path: m/a.yaml}]}`;
const containers = (...items) => patching(POD, `spec: {containers: [${items.join(", ")}]}`);
const plugin = (text) => ({
  files: { "config.yaml": text, "m/a.yaml": A },
  command: "PolicyGenerator config.yaml",
});

export const EXAMPLES = {
  "generator/binding-name": at(
    "env: prod",
    generator({
      top: "«→placementBindingDefaults: {name: shared}»",
      defaults: "placement: {name: shared, labelSelector: {env: prod}}",
      others: second("name: q"),
    }),
  ),
  "generator/blank-selector": selecting("«→{env: prod}»"),
  "generator/cannot-consolidate": generator({ entry: "severity: «high→low»" }),
  "generator/conflicting-order": onPolicy("consolidateManifests: «true→false»\norderManifests: true"),
  "generator/conflicting-placement": onPolicy(
    "placement: {labelSelector: {env: prod}«, placementName: other→»}",
  ),
  "generator/duplicate-name": generator({ others: second("name: «p→q»") }),
  "generator/duplicate-placement": at(
    "second.yaml",
    withFiles(
      { "first.yaml": placement("one"), "second.yaml": placement("«one→two»", "{matchLabels: {env: lab}}") },
      generator({
        top: "placementBindingDefaults: {name: shared}",
        policy: "placement: {placementPath: first.yaml}",
        others: second("name: q, placement: {placementPath: second.yaml}"),
      }),
    ),
    "config.yaml",
  ),
  "generator/empty-config": plugin(`«# nothing yet→${generatorConfig()}»`),
  "generator/empty-manifest": at("path:", generator({}, A.replaceAll(/^(?=.)/gm, "«# →»")), "config.yaml"),
  "generator/empty-policy": {
    files: { "config.yaml": generatorConfig({ path: "m" }), "m/a.«txt→yaml»": A },
    file: "config.yaml",
    at: "manifests:",
  },
  "generator/further-config": at(
    "apiVersion: policy.open-cluster-management.io/v1 # second",
    plugin(`${generatorConfig()}«---\n${generatorConfig({ name: "q" }).replace("\n", " # second\n")}→»`),
  ),
  "generator/incomplete-object": generator({}, A.replace("kind", "«Kind→kind»")),
  "generator/invalid-constraint": generator(
    { defaults: "gatekeeperEnforcementAction: warn\ninformGatekeeperPolicies: false" },
    `${CONSTRAINT}metadata: {name: team}\nspec: «[]→{}»\n`,
  ),
  "generator/invalid-interval": onPolicy("evaluationInterval: {compliant: «1d→24h»}"),
  "generator/invalid-name": generator({ name: "«My_Policy→my-policy»" }),
  "generator/invalid-placement-file": at(
    "placementPath",
    withFiles(
      { "placement.yaml": `«${A}→${placement("production")}»` },
      onPolicy("placement: {placementPath: placement.yaml}"),
    ),
    "config.yaml",
  ),
  "generator/invalid-selector": selecting('{managed: «true→"true"»}'),
  "generator/name-collision": plugin(
    generatorConfig({ others: "- {name: q, manifests: [{path: m/a.yaml, name: «p→r»}]}" }),
  ),
  "generator/name-too-long": generator({
    name: `${"p".repeat(54)}«p→»`,
    policy: "generatePolicyPlacement: false",
  }),
  "generator/nested-policy": at("kind: Policy", generator({}, `«${policy("inner")}→${A}»`)),
  "generator/patch-directive-kept": patching(
    POD,
    "spec: {tolerations: [«{$patch: replace}, →»{key: a, operator: Exists}]}",
  ),
  "generator/patch-duplicate-object": patching(
    documents(A, configMap("web/«a→b»")),
    `{${IS_A}, data: {a: b}}`,
  ),
  "generator/patch-identity-type": patching(A, 'metadata: {name: «5→"5"»}'),
  "generator/patch-ignored": patching(A, "«{$patch: replace, data: {a: b}}→data: {$patch: replace, a: b}»"),
  "generator/patch-item-ignored": containers(
    "{name: shop, ports: [{containerPort: 80, name: http«→, protocol: TCP»}]}",
  ),
  "generator/patch-item-lost": at(
    "name: shop, image",
    containers("{«→name: shop, »image: other}"),
    "m/a.yaml",
  ),
  "generator/patch-list": patching(
    object("v1", "List", "all", `items: [«a→{${IS_A}}»]`),
    `{${IS_A}, data: {a: b}}`,
  ),
  "generator/patch-no-merge-key": patching(POD, "spec: {volumes: [«data→{name: data}»]}"),
  "generator/patch-no-target": patching(TWO, `{${IS_A.replace("name: a", "name: «c→a»")}, data: {a: b}}`),
  "generator/patch-nothing": {
    files: {
      "config.yaml": generatorConfig({ path: "m", entry: "patches: [{data: {a: b}}]" }),
      "m/a.«txt→yaml»": A,
    },
    file: "config.yaml",
    at: "data: {a: b}",
  },
  "generator/patch-other-form": patching(A, "«{op: add, path: /data, value: {a: b}}→data: {a: b}»"),
  "generator/patch-raw-template": at(
    "object-templates-raw",
    generator(
      { entry: "«patches: [{data: {a: b}}]→»" },
      `object-templates-raw: |\n  - {complianceType: musthave, objectDefinition: {${IS_A}}}\n`,
    ),
    "m/a.yaml",
  ),
  "generator/patch-schema-differs": at(
    "image: other",
    withFiles(
      { "schema.json": `{"definitions": {"widget": {${WIDGET_KIND}}}}` },
      generator(
        {
          entry:
            "openapi: {path: schema.json}\npatches:\n  - «spec: {containers: [{name: side, image: other}]}→spec: {hostname: shop}»",
        },
        POD,
      ),
    ),
  ),
  "generator/patch-type-mismatch": patching(undefined, "data: «[large]→{size: large}»"),
  "generator/patch-unknown-directive": patching(undefined, "data: {$patch: «replce→replace», a: b}"),
  "generator/patch-unnamed-object": patching(
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: web«→, name: a»}\n",
    "data: {a: b}",
  ),
  "generator/patch-without-identity": patching(TWO, `{«→${IS_A}, »data: {a: b}}`),
  "generator/path-outside": {
    files: {
      "hub/config.yaml": generatorConfig({ path: "«../→»m/a.yaml" }),
      "«→hub/»m/a.yaml": A,
      "hub/kustomization.yaml": "generators: [config.yaml]",
    },
  },
  "generator/placement-rule": onPolicy("placement: {«clusterSelectors→labelSelector»: {env: prod}}"),
  "generator/selector-case": selecting("{«matchlabels→matchLabels»: {env: prod}}"),
  "generator/separate-placement-rule": generator({
    top: "placementBindingDefaults: {name: shared}",
    defaults: "placement: {name: shared}",
    policy: "placement: {clusterSelector: {matchLabels: {env: prod}}}",
    others: second("name: q, placement: {clusterSelector: {matchLabels: {env: «lab→prod»}}}"),
  }),
  "generator/set-selects-everything": generator({
    defaults: "placement: {labelSelector: {env: prod}}",
    top: "placementBindingDefaults: {name: shared}\npolicySets: [{name: s, policies: [p]«→, placement: {labelSelector: {env: prod}}»}]",
  }),
  "generator/unknown-field": onPolicy("«severty→severity»: high"),
  "generator/unknown-value": plugin(generatorConfig({ policy: "severity: «hihg→high»" })),
  "generator/unnamed-template": generator(
    {},
    `apiVersion: ${OCM}/v1\nkind: CertificatePolicy\nmetadata: {«→name: expiry»}\nspec: {}\n`,
  ),
  "generator/word-boolean": onPolicy("disabled: «no→false»"),
  "generator/wrong-type": onPolicy("severity: «[high]→high»"),
  "generator/wrong-value": generator({ path: '«""→m/a.yaml»' }),
};
