import { describe, expect, test } from "vitest";
import { build } from "../src/index.ts";
import { checkFiles } from "./support/check.ts";
import { folder } from "./support/folder.ts";
import { showing, terraform } from "./support/terraform.ts";

const RBAC = "rbac.authorization.k8s.io";
const CLOUD = 'resource "aws_iam_role" "r" { name = "one" }\nvariable "unset" {}\n';
const ARN = "aws_iam_role.r.arn";

const binding = ({ metadata = 'name = "b"', role = '"cluster-admin"', rest = "" } = {}) => `${CLOUD}
resource "kubernetes_cluster_role_binding" "b" {
  metadata {
    ${metadata}
  }
  role_ref {
    api_group = "${RBAC}"
    kind      = "ClusterRole"
    name      = ${role}
  }
  subject {
    kind = "Group"
    name = "contractors"
  }
  ${rest}
}`;
const ANNOTATED = binding({ metadata: `name = "b"\nannotations = { role = ${ARN} }` });

const yaml = (value) => `<<-YAML
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: c, namespace: web}
  data:
    a: known
    b: ${value}
YAML
`;
const HCL = `{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "c", namespace = "web" }, data = { a = "known", b = ${ARN} } }`;
const kubectl = (body, rest = "") =>
  `${CLOUD}resource "kubectl_manifest" "c" {\n${rest}\nyaml_body = ${body}\n}\n`;
const manifest = (value, rest = "") =>
  `${CLOUD}resource "kubernetes_manifest" "c" {\n${rest}\nmanifest = ${value}\n}\n`;
const configMap = (value, rest = "") =>
  `${CLOUD}resource "kubernetes_config_map" "c" {\n${rest}\nmetadata {\nname = "c"\nnamespace = "web"\n}\ndata = { a = "known", b = ${value} }\n}\n`;

const SETTINGS = { group: "", kind: "ConfigMap", namespace: "web", name: "c" };
const BINDING = { group: RBAC, kind: "ClusterRoleBinding", name: "b" };
const hiddenBy = (source) => terraform(source).unseen.flatMap(({ mayHide }) => mayHide);

describe("an unknown value", () => {
  test.for([
    ["a typed resource", configMap(ARN)],
    ["a manifest", manifest(HCL)],
    ["a heredoc", kubectl(yaml(`\${${ARN}}`))],
    ["a part of a line", kubectl(yaml('"team-${var.unset}"'))],
    ["yamlencode()", kubectl(`yamlencode(${HCL})`)],
    ["jsonencode() in a heredoc", kubectl(yaml("${jsonencode(upper(var.unset))}"))],
    ["yamldecode()", manifest(`yamldecode(${yaml(`\${${ARN}}`)})`)],
  ])("in %s hides only its field", ([, source]) => {
    expect(terraform(source)).toMatchObject({ findings: [], objects: [{ kind: "ConfigMap" }] });
    expect(terraform(source).objects[0].data).toEqual({ a: "known" });
    expect(hiddenBy(source)).toEqual([{ ...SETTINGS, path: ["data", "b"] }]);
  });

  test.for([
    ["a condition", kubectl(yaml('${var.unset ? "x\\nkind: Secret" : ""}'))],
    ["an argument that comes back", kubectl(yaml("${aws_iam_role.r.name}"))],
    ["a decoded text", manifest(`yamldecode(${yaml("${upper(var.unset)}")})`)],
  ])("that %s puts into YAML may add anything to the object that is reviewed", ([, source]) => {
    expect(terraform(source).objects).toMatchObject([{ data: { a: "known" } }]);
    expect(hiddenBy(source)).toEqual([{ ...SETTINGS, path: [] }, {}]);
  });

  test.for([
    ["a subject's name", `subject {\nkind = "User"\nname = ${ARN}\n}`],
    ["a subject's namespace", 'subject {\nkind = "ServiceAccount"\nname = "a"\nnamespace = var.unset\n}'],
    [
      "a dynamic block",
      'dynamic "subject" {\nfor_each = var.unset\ncontent {\nkind = "User"\nname = subject.value\n}\n}',
    ],
  ])("in %s leaves the other subjects", ([, rest]) => {
    const source = binding({ rest });
    expect(terraform(source).objects).toMatchObject([{ subjects: [{ name: "contractors" }] }]);
    expect(hiddenBy(source)).toEqual([{ ...BINDING, path: ["subjects"] }]);
  });

  test.for<[string, string, object[]]>([
    ["a name", binding({ metadata: "name = var.unset" }), [{ group: RBAC, kind: "ClusterRoleBinding" }]],
    ["a role", binding({ role: "var.unset" }), [BINDING]],
    [
      "a kind",
      manifest(HCL.replace('"ConfigMap"', "var.unset")),
      [{ group: "", namespace: "web", name: "c" }],
    ],
    [
      "override_namespace",
      kubectl(yaml("b"), "override_namespace = var.unset"),
      [{ group: "", kind: "ConfigMap", name: "c" }],
    ],
    ["a count", configMap("count.index", "count = var.unset"), [SETTINGS]],
    [
      "a for_each",
      manifest(HCL.replace('"c"', "each.key"), "for_each = var.unset"),
      [{ group: "", kind: "ConfigMap", namespace: "web" }],
    ],
    [
      "the count of what cannot be made",
      configMap('1 / "x"', "count = var.unset"),
      [{ group: "", kind: "ConfigMap" }],
    ],
    ["a whole manifest", manifest("var.unset"), [{}]],
  ])("in %s hides no more than it can", ([, source, expected]) => {
    expect(terraform(source)).toMatchObject({ objects: [], findings: [] });
    expect(hiddenBy(source)).toEqual(expected);
  });

  test("in a module's count hides what the module makes", () => {
    const call = 'variable "on" {}\nmodule "m" {\nsource = "./m"\ncount = var.on\nunset = 1\n}';
    expect(hiddenBy({ "main.tf": call, "m/main.tf": configMap("var.unset") })).toEqual([SETTINGS]);
  });

  test("among a Secret's keys names none of them", () => {
    const { unseen } = terraform(`${CLOUD}resource "kubernetes_secret" "s" {
      metadata { name = "s" }
      data = { hunter2 = ${ARN}, other = "x" }
    }`);
    expect(unseen).toMatchObject([{ mayHide: [{ path: ["data"] }] }]);
    expect(JSON.stringify(unseen)).not.toContain("hunter2");
  });

  test("is no missing field, and hides no finding", async () => {
    const pod = `resource "kubernetes_pod" "p" {
      metadata { name = "p" }
      spec {
        container {
          name  = ${ARN}
          image = "a"
        }
      }
    }`;
    const { findings } = await checkFiles({ "main.tf": `${ANNOTATED}\n${pod}` });
    expect(findings.map(({ rule, harmless }) => (harmless ? "harmless" : rule)).toSorted()).toEqual([
      "harmless",
      "harmless",
      "rbac/cluster-admin",
    ]);
  });

  test.for(["infra", "generator.yaml"])("keeps its object out of what %s builds", async (path) => {
    const generator = `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: g}
policyDefaults: {namespace: policies}
policies: [{name: p, manifests: [{path: infra}]}]
`;
    const cwd = folder({ "infra/main.tf": ANNOTATED, "generator.yaml": generator });
    const warnings: string[] = [];
    const onWarning = ({ message }) => void warnings.push(message);
    const result = await build({ cwd, paths: [path], allowPartial: true, onWarning });
    expect(warnings).toContainEqual(expect.stringContaining(ARN));
    expect(JSON.stringify(result)).not.toContain("contractors");
  });
});

describe("a gap's basis", () => {
  const GIVEN = {
    "main.tf": `${configMap('"${local.mixed}-${templatefile("t.tpl", { x = var.unset })}"')}
      locals {
        mixed  = var.unset ? ${ARN} : local.behind
        behind = "first"
        apart  = "near"
      }`,
    "t.tpl": "text ${x}",
  };
  const basisOf = (files) => terraform(files).unseen.map(({ basis }) => basis);

  test.for<[string, string, string, string, boolean]>([
    ["layout", "main.tf", "locals {", "# Values\n\nlocals   {", false],
    ["a known field", "main.tf", '"known"', '"other"', false],
    ["a local that it does not use", "main.tf", '"near"', '"far"', false],
    ["its expression", "main.tf", "}-${", "}+${", true],
    ["a value behind an unknown condition", "main.tf", '"first"', '"second"', true],
    ["the resource that it comes from", "main.tf", '"one"', '"two"', true],
    ["its template", "t.tpl", "text", "word", true],
  ])("and an edit to %s", ([, file, from, to, differs]) => {
    const [[before], [after]] = [
      basisOf(GIVEN),
      basisOf({ ...GIVEN, [file]: GIVEN[file].replace(from, () => to) }),
    ];
    expect([before, after]).toEqual([expect.any(String), expect.any(String)]);
    expect(before !== after).toBe(differs);
  });

  test("never rests on a sensitive value", () => {
    const source = `${configMap('"${var.unset}${local.key}"')}locals { key = sensitive("hunter2") }`;
    expect(basisOf(source)).toEqual([undefined]);
  });

  test("reports no mistake in what only it evaluates", () => {
    const source = `${configMap("aws_x.y.id")}resource "aws_x" "y" { a = local.a }\nlocals { a = local.gone }`;
    expect(terraform(source)).toMatchObject({ findings: [], unseen: [{ cause: "unset" }] });
  });
});

describe("a reference", () => {
  const shown = (source, expression) => terraform(source + showing(expression)).objects.at(-1).data?.v;
  const CUSTOM = manifest(
    '{ apiVersion = "example.com/v1", kind = "Gadget", metadata = { name = "g" }, spec = { size = 1 } }',
    "count = 1",
  );

  test.for([
    [CUSTOM, "kubernetes_manifest.c[*].object.spec.size", "[1]"],
    [CUSTOM, 'try(kubernetes_manifest.c[0].object.spec.colour, "fallback")', undefined],
    [CUSTOM, "keys(kubernetes_manifest.c[0].object.spec)", undefined],
    [manifest(HCL), "kubernetes_manifest.c.object.metadata.name", '"c"'],
    [
      kubectl(yaml(`\${${ARN}}`)),
      "[kubectl_manifest.c.kind, kubectl_manifest.c.namespace, kubectl_manifest.c.name]",
      '["ConfigMap","web","c"]',
    ],
    [kubectl(yaml("${upper(var.unset)}")), "kubectl_manifest.c.name", undefined],
    [kubectl(yaml("b"), "override_namespace = var.unset"), "kubectl_manifest.c.name", '"c"'],
  ])("$1 is $2", ([source, expression, expected]) => {
    expect(shown(source, expression)).toBe(expected);
  });
});

describe("what has no place", () => {
  const pod = (spec) => `resource "kubernetes_pod" "p" {\nmetadata { name = "p" }\nspec {\n${spec}\n}\n}`;
  const POD = { group: "", kind: "Pod", namespace: "default", name: "p" };

  test.for<[string, string, object[]]>([
    [
      "an argument that the API lacks",
      pod('volume {\nname = "v"\nlocal { path = "/" }\n}'),
      [{ ...POD, path: ["spec", "volumes", 0] }],
    ],
    ["an argument of a later provider", pod("host_users = false"), [{ ...POD, path: ["spec", "hostUsers"] }]],
    [
      "an edit to another's object",
      'resource "kubernetes_labels" "l" {\napi_version = "v1"\nkind = "Namespace"\nmetadata { name = "web" }\nlabels = {}\n}',
      [{ group: "", kind: "Namespace", name: "web", path: ["metadata", "labels"] }],
    ],
    [
      "an edit to who administers an EKS cluster",
      'resource "kubernetes_config_map_v1_data" "d" {\nmetadata { name = "aws-auth" }\ndata = {}\n}',
      [{ group: "", kind: "ConfigMap", name: "aws-auth" }],
    ],
  ])("%s is a gap", ([, source, expected]) => {
    expect(terraform(source).findings).toEqual([]);
    expect(hiddenBy(source)).toEqual(expected);
  });

  test("a misspelt argument is a mistake", () => {
    expect(terraform(pod("host_netwrk = true")).findings).toEqual([
      expect.stringContaining('"host_network"'),
    ]);
  });

  test("a block may have the name of one of the language's own, in JSON too", () => {
    const metric = { type: "Resource", resource: { name: "cpu" } };
    const spec = { max_replicas: 2, scale_target_ref: { kind: "Deployment", name: "d" }, metric };
    const resource = { kubernetes_horizontal_pod_autoscaler: { h: { metadata: { name: "h" }, spec } } };
    expect(terraform({ "main.tf.json": JSON.stringify({ resource }) }).objects).toMatchObject([
      { apiVersion: "autoscaling/v2beta2", spec: { metrics: [metric] } },
    ]);
  });
});

test("ignore_changes names the fields of any typed resource", () => {
  const { sources } = terraform(`resource "kubernetes_pod" "p" {
    metadata { name = "p" }
    spec {
      container { name = "main" }
    }
    lifecycle { ignore_changes = [spec[0].container[0].image, metadata[0].labels["a.b"], target_state] }
  }`);
  expect(sources[0].lifecycle().ignored).toEqual([
    ["spec", "containers", 0, "image"],
    ["metadata", "labels", "a.b"],
  ]);
});

describe("a firewall rule", () => {
  const rule = (action, rest) => `variable "unset" {}
    resource "google_compute_firewall" "f" {
      name    = "f"
      network = "vpc"
      ${action} {
        protocol = "tcp"
        ports    = ["22"]
      }
      ${rest}
    }`;
  const OPEN = 'source_ranges = ["0.0.0.0/0"]\n';

  test.for([
    `${OPEN}target_tags = var.unset`,
    `${OPEN}priority = var.unset`,
    'source_ranges = ["0.0.0.0/0", var.unset]',
  ])("is open with %j", async (rest) => {
    const { findings } = await checkFiles({ "main.tf": rule("allow", rest) });
    expect(findings.map((finding) => finding.rule).toSorted()).toEqual([
      expect.stringMatching(/^firewall\/.*(open|world|internet)/),
      "terraform/unknown-value",
    ]);
  });

  test.for([rule("allow", "source_ranges = var.unset"), rule("deny", `${OPEN}target_tags = var.unset`)])(
    "that would mean something else without a value hides only rules: %#",
    (source) => {
      expect(terraform(source).rules).toEqual([]);
      expect(hiddenBy(source)).toEqual([{ group: "", kind: "google_compute_firewall" }]);
    },
  );
});
