import { expect, test } from "vitest";
import { masked } from "../../../core/masking.ts";
import { identityOf } from "../../../core/identity.ts";
import { within } from "../../../core/origin.ts";
import { fileSource } from "../../../core/text-source.ts";
import { readObjects } from "../../../core/yaml/read.ts";
import { loadTemplates } from "./engine.ts";

const read = (text) => readObjects(fileSource("p.yaml", text), "kubectl").objects[0];
const made = (object) => ({ object, origin: () => ({ file: "p.yaml", line: 1, column: 1 }) });
const object = (kind, name, rest = {}, labels = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "app", labels },
  ...rest,
});
const node = (name, ...roles) =>
  object("Node", name, {}, Object.fromEntries(roles.map((role) => [`node-role.kubernetes.io/${role}`, ""])));

const OBJECTS = [
  object(
    "ConfigMap",
    "settings",
    { data: { size: "6", text: "one\ntwo\n", quote: "it's" } },
    { tier: "web", rank: "3" },
  ),
  object("ConfigMap", "other", {}, { tier: "db" }),
  object("Secret", "login", { data: { password: "aHVudGVyMg==" } }),
  object("ClusterClaim", "region", { spec: { value: "eu" } }),
  node("a", "infra", "worker"),
  node("b", "infra", "storage"),
];

function lookup({ kind, name }) {
  if (kind === "Gadget") return { status: "not-served" };
  if (kind === "Pod") return { status: "unknown", cause: "listing pods is denied" };
  const objects = OBJECTS.filter((each) => each.kind === kind && (!name || identityOf(each).name === name));
  return name && objects.length === 0 ? { status: "absent" } : { status: "found", objects };
}

const templates = await loadTemplates({ encryptionKey: Buffer.alloc(32, 7) });
const CLUSTER = { phase: "cluster", lookup };
const HUB = {
  phase: "hub",
  lookup,
  cluster: { name: "prod-1", labels: { env: "prod" } },
  policy: object("Policy", "baseline"),
};
const render = (value, context = CLUSTER) => templates.renderDefinition(made({ value }), context);
const valueOf = (value, context = CLUSTER) => {
  const result = render(value, context);
  return result.status === "rendered"
    ? result.value.object.value
    : (result.finding?.message ?? result.status);
};

test.for([
  ['{{ "6" | toInt }}', 6],
  ['{{ toInt "6" }}', "6"],
  [['{{ "6" | toInt }}'], ["6"]],
  ['{{ "6" | toInt }}Gi', "6Gi'"],
  ['{{ "[1, b]" | toLiteral }}', [1, "b"]],
  ['{{ "010" | toInt }}', 8],
  ['{{ "abc" | toInt }}', 0],
  ['{{ "yes" | toBool }}', false],
  ['{{ "a\\nb" }}', "a b"],
  [
    { b: "{{ $x }}", a10: "{{ $x = 2 }}", a9: "{{ $x := 1 }}" },
    { a9: "", a10: "", b: "2" },
  ],
  ['{{ fromConfigMap "app" "settings" "text" | autoindent }}\n', "one\ntwo\n"],
  ['{{ fromConfigMap "app" "settings" "nothing" }}', ""],
  ['{{ copySecretData "app" "login" }}', { password: "aHVudGVyMg==" }],
  ['{{ fromClusterClaim "region" }}/{{ lookupClusterClaim "zone" }}', "eu/"],
  ['{{ range (getNodesWithExactRoles "infra").items }}{{ .metadata.name }}{{ end }}', "a"],
  ['{{ hasNodesWithExactRoles "storage" | toBool }}', "toBool: expected a string, but got a bool"],
  ['{{ range (lookup "v1" "ConfigMap" "app" "").items }}{{ .metadata.name }};{{ end }}', "other;settings;"],
  ['{{ len (lookup "v1" "ConfigMap" "app" "" "tier in (web, db)" "rank>2,!old").items }}', "1"],
  ['{{ lookup "v1" "ConfigMap" "app" "" "a b" }}', "lookup: the label selector is not valid"],
  ['{{ lookup "v1" "Gadget" "app" "x" }}', "lookup: the cluster does not serve this kind"],
  ['{{ fromConfigMap "app" "absent" "k" }}', "fromConfigMap: the ConfigMap does not exist"],
  ['{{ fromConfigMap "app" "settings" "quote" }}', "what the template renders is not valid YAML"],
  ['{{ dict "a" (list 1 "on") | toYaml | autoindent }}\n', 'a:\n  - 1\n  - "on"\n'],
  ['{{ (fromYaml "a: [1]").a | first | typeOf }}', "int"],
  ["{{ .ObjectName }}", ".ObjectName is not available here"],
  ["{{ skipObject }}{{ fail `later` }}", "skipped"],
  ["{{ skipObject false }}kept", "kept"],
  ['{{ skipObject "please" }}', "skipObject: expected no argument, or one bool"],
  ['{{ protect "x" }}', "protect: only a hub template can encrypt"],
])("on a cluster, %j gives %j", ([value, expected]) => {
  expect(valueOf(value)).toEqual(expected);
});

test.for([
  ["{{hub .ManagedClusterName hub}} {{ later }}", "prod-1 {{ later }}"],
  [
    '{{hub .ManagedClusterLabels.env hub}}/{{hub index .ManagedClusterLabels "x" hub}}/{{hub .PolicyMetadata.name hub}}',
    "prod//baseline",
  ],
  ['{{hub fromConfigMap "" "settings" "size" | toInt hub}}', 6],
  ['{{hub fromConfigMap "app" "settings" "text" | autoindent hub}}\n', "one\ntwo\n"],
  ['{{hub fromConfigMap "kube-system" "settings" "size" hub}}', expect.stringContaining("may read only")],
  ['{{hub lookup "v1" "Node" "" "a" hub}}', expect.stringContaining("may read only")],
  [
    '{{hub lookup "cluster.open-cluster-management.io/v1" "ManagedCluster" "" "" hub}}',
    expect.stringContaining("may read only"),
  ],
  ["{{hub .ManagedClusterName }}", "this {{hub is never closed"],
])("on the hub, %j gives %j", ([value, expected]) => {
  expect(valueOf(value, HUB)).toEqual(expected);
});

test("a service account lifts the hub's limits", () => {
  const policy = { ...HUB.policy, spec: { hubTemplateOptions: { serviceAccountName: "reader" } } };
  expect(valueOf('{{hub (lookup "v1" "Node" "" "a").kind hub}}', { ...HUB, policy })).toBe("Node");
});

test("a hub's Secret travels sealed, and only its own key opens it", async () => {
  const sent = render('{{hub fromSecret "" "login" "password" hub}}', HUB);
  expect(sent.value.object.value).toMatch(/^\$ocm_encrypted:/);
  expect(templates.renderDefinition(sent.value, CLUSTER)).toMatchObject({
    isSensitive: true,
    value: { object: { value: "aHVudGVyMg==" } },
  });
  const stranger = await loadTemplates({ encryptionKey: Buffer.alloc(32, 8) });
  expect(stranger.renderDefinition(sent.value, CLUSTER).status).toBe("unknown");
});

test("an unanswered lookup is unknown, and says what to fetch", () => {
  expect(render('{{ lookup "v1" "Pod" "app" "" }}')).toMatchObject({
    status: "unknown",
    finding: { message: "lookup: listing pods is denied" },
    query: { apiVersion: "v1", kind: "Pod", namespace: "app", name: "" },
  });
});

test("a withheld Secret is unknown only where its data is read", () => {
  const saved = (query) => ({ status: "found", objects: lookup(query).objects.map((each) => masked(each)) });
  const context = { phase: "cluster", lookup: saved };
  expect(valueOf('{{ (lookup "v1" "Secret" "app" "login").metadata.name }}', context)).toBe("login");
  for (const use of ['fromSecret "app" "login" "password"', 'lookup "v1" "Secret" "app" "" | toJson'])
    expect(render(`{{ ${use} }}`, context).status).toBe("unknown");
});

test("says when a missing value was printed, and when a Secret was read", () => {
  expect(render('{{ (lookup "v1" "Secret" "app" "absent").data.x }}')).toMatchObject({
    hasNoValue: true,
    isSensitive: false,
  });
  expect(
    render("{{ .Object.kind }}", { ...CLUSTER, object: () => lookup({ kind: "Secret", name: "login" }) }),
  ).toMatchObject({ hasNoValue: false, isSensitive: true });
});

test.for([
  "| b64dec | fail",
  "| b64dec | mustFromJson",
  "| b64dec | until",
  '| b64dec | printf "\\x27\\n%s: *x"',
  '| b64dec | fromConfigMap "app" "gone"',
])("an error after %s does not quote the value", (use) => {
  const { status, finding } = render(`{{ fromSecret "app" "login" "password" ${use} }}`);
  expect(status).toBe("error");
  expect(JSON.stringify(finding)).not.toMatch(/hunter2|aHVudGVyMg/);
});

test("a template cannot change the caller's objects", () => {
  expect(
    valueOf(
      '{{ $c := lookup "v1" "ConfigMap" "app" "settings" }}{{ $_ := set $c.data "size" "9" }}{{ $c.data.size }}',
    ),
  ).toBe("9");
  expect(OBJECTS[0].data.size).toBe("6");
});

test("errors and fields keep their lines through both phases", () => {
  const policy = read(`spec:
  object-templates-raw: |
    {{hub if true hub}}
    # é {{hub .ManagedClusterName hub}}
    {{hub end hub}}
    {{- range $n := list 1 2 }}
    - objectDefinition:
        size: '{{ $n | toInt }}'
        kind: {{ len (lookup "v1" "Node" "" "").items }}
    {{- end }}
kind: ConfigurationPolicy
`);
  const sent = templates.renderDefinition(policy, HUB).value;
  const raw = {
    object: sent.object.spec["object-templates-raw"],
    origin: within(sent.origin, "spec", "object-templates-raw"),
  };
  const { value } = templates.renderRaw(raw, { lookup });
  expect(value.object[1]).toEqual({ objectDefinition: { size: 2, kind: 2 } });
  expect(value.origin([1, "objectDefinition", "kind"])).toEqual({ file: "p.yaml", line: 9, column: 9 });
  expect(sent.origin(["kind"]).line).toBe(11);
  expect(templates.renderRaw(raw, { lookup: () => ({ status: "not-served" }) }).finding).toMatchObject({
    line: 9,
    column: 23,
  });
});

test.for([
  ["{{ range 99999 }}{{ $_ := repeat 99999 `a` }}{{ end }}", "steps"],
  ['{{ repeat 99999999 "ab" }}', "16 MiB"],
  ['{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}', "16 MiB"],
  ["{{ $l := repeat 9999 `a` }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}", "steps"],
  ['{{ $d := dict }}{{ set $d "self" $d }}', "levels"],
  ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', "levels"],
  [`{{ ${"(".repeat(300)}1${")".repeat(300)} }}`, "levels"],
  ["{{ until 9999999999 }}", "steps"],
])("bounds runaway template %#", ([text, limit]) => {
  expect(render(text)).toMatchObject({
    status: "unknown",
    finding: { rule: "template/limit", message: expect.stringContaining(limit) },
  });
});
