import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../../../test/support/folder.ts";
import {
  configMap,
  configuration,
  documents,
  entry,
  object,
  placed,
  policy,
  verdictsOf,
} from "../../../test/support/policies.ts";
import { audit } from "../../index.ts";
import { auditText } from "../../report/audit/text.ts";

const HOME = object("v1", "Namespace", "default");

function run(sources, objects, files = {}, options = {}) {
  const cwd = folder({
    "policies.yaml": documents(...sources),
    "one/objects.yaml": documents(HOME, ...objects),
    ...files,
  });
  return audit({ cwd, paths: ["policies.yaml"], snapshots: ["one"], ...options });
}

async function judge(type, wanted, live, more = {}) {
  const result = await run([configuration("p", [entry(type, wanted, more)])], [live].flat());
  return { compliant: result.summary.verdict, ...result.causes[0], text: JSON.stringify(result) };
}

const widget = (spec, name = "w") => object("example.com/v1", "Widget", `default/${name}`, { spec });
const pod = (spec) => object("v1", "Pod", "default/web", { spec });
const secret = (body) => object("v1", "Secret", "default/db", body);
const rbac = (kind, body) => object("rbac.authorization.k8s.io/v1", kind, "default/r", body);
const crd = (properties) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [
        { name: "v1", served: true, schema: { openAPIV3Schema: { properties: { spec: { properties } } } } },
      ],
    },
  });

describe("comparison", () => {
  test.for([
    ["units of a quantity", "musthave", { m: "1024Mi" }, { m: "1Gi" }, "Compliant"],
    ["a number against its text", "musthave", { p: 80 }, { p: "80" }, "Compliant"],
    ["text against its number", "musthave", { p: "80" }, { p: 80 }, "NonCompliant"],
    ["no quantities in lists", "musthave", { l: ["1024Mi"] }, { l: ["1Gi"] }, "NonCompliant"],
    ["duplicates count", "musthave", { l: ["a", "a"] }, { l: ["a", "b"] }, "NonCompliant"],
    ["order does not", "mustonlyhave", { l: ["a", "b"] }, { l: ["b", "a"] }, "Compliant"],
    ["an empty list asks for nothing", "musthave", { l: [] }, { l: [1] }, "Compliant"],
    ["or for emptiness", "mustonlyhave", { l: [] }, { l: [1] }, "NonCompliant"],
    ["null takes any map", "musthave", { m: null }, { m: { a: 1 } }, "Compliant"],
    ["null clears a scalar", "musthave", { s: null }, { s: 1 }, "NonCompliant"],
    ["a CRD's default comes back", "mustonlyhave", { a: 1 }, { a: 1, size: 3 }, "Compliant"],
    ["another value does not", "mustonlyhave", { a: 1 }, { a: 1, size: 4 }, "NonCompliant"],
    ["inherited names are keys", "musthave", { constructor: "x" }, { a: 1 }, "NonCompliant"],
    ["a version is no quantity", "musthave", { v: "1.10" }, { v: "1.1" }, "NonCompliant", "Compliant"],
    [
      "keys are not just counted",
      "mustonlyhave",
      { a: 1, z: [] },
      { a: 1, x: true },
      "NonCompliant",
      "Compliant",
    ],
    [
      "pairing is not greedy",
      "musthave",
      { l: [{ a: 1 }, { a: 1, b: 1 }] },
      {
        l: [
          { a: 1, b: 1 },
          { a: 1, c: 1 },
        ],
      },
      "Compliant",
      "NonCompliant",
    ],
  ])("%s", async ([, type, wanted, live, compliant, upstream]) => {
    const verdict = await judge(type, widget(wanted), [widget(live), crd({ size: { default: 3 } })]);
    expect([verdict.compliant, verdict.upstream?.compliant]).toEqual([compliant, upstream]);
  });

  test.for([
    ["musthave", { hostNetwork: false }, {}, "Unknown"],
    ["musthave", { automountServiceAccountToken: false }, {}, "NonCompliant"],
    ["musthave", { nodeSelector: {} }, {}, "Compliant"],
    ["musthave", { hostNetwork: false }, { hostNetwork: true }, "NonCompliant"],
    ["mustonlyhave", {}, { dnsPolicy: "ClusterFirst" }, "Unknown"],
    ["mustonlyhave", {}, { dnsPolicy: "ClusterFirst", hostPID: true }, "NonCompliant"],
  ])("without a server, %s %j on %j is %s", async ([type, wanted, live, compliant]) => {
    expect((await judge(type, pod(wanted), pod(live))).compliant).toBe(compliant);
  });

  test("a search finds a large integer, which upstream misses", async () => {
    expect(
      await judge("mustnothave", widget({ user: 1000680000 }, ""), widget({ user: 1000680000 })),
    ).toMatchObject({
      compliant: "NonCompliant",
      upstream: { compliant: "Compliant" },
    });
  });

  test("a User is not the Group of the same name", async () => {
    const user = { kind: "User", name: "ops" };
    const { fields } = await judge(
      "musthave",
      rbac("RoleBinding", { subjects: [user] }),
      rbac("RoleBinding", { subjects: [{ ...user, kind: "Group" }] }),
    );
    expect(fields).toEqual([
      {
        path: "subjects",
        expected: '{"kind":"User","name":"ops"}',
        file: "policies.yaml",
        line: expect.any(Number),
      },
    ]);
  });

  test("musthave notes the rules that it tolerates", async () => {
    const role = (...verbs) => rbac("Role", { rules: [{ resources: ["pods"], verbs }] });
    expect(await judge("musthave", role("get"), role("get", "delete"))).toMatchObject({
      compliant: "Compliant",
      type: "note",
      fields: [{ path: "rules[0].verbs[1]", actual: '"delete"' }],
    });
  });

  test("a failed lookup that enforcing wrote out does not pass", async () => {
    const wanted = configMap("default/c", { a: '{{ (lookup "v1" "ConfigMap" "default" "gone").data }}' });
    expect(await judge("musthave", wanted, configMap("default/c", { a: "<no value>" }))).toMatchObject({
      compliant: "NonCompliant",
      upstream: { compliant: "Compliant" },
    });
  });

  test("a lookup that fails is named", async () => {
    const wanted = configMap("default/c", { a: '{{ fromConfigMap "default" (print "si" "te") "a" }}' });
    expect((await judge("musthave", wanted, [])).message).toMatch(/does not exist: ConfigMap default\/site$/);
  });

  test("a raw string is read even when templates are disabled", async () => {
    const raw = configuration("p", undefined, {
      "object-templates-raw": JSON.stringify([entry("musthave", configMap("default/c"))]),
    });
    raw.metadata.annotations = { "policy.open-cluster-management.io/disable-templates": "true" };
    expect((await run([raw], [])).causes).toMatchObject([
      { type: "missing", upstream: { compliant: "Compliant" } },
    ]);
  });
});

describe("a slip in a policy never passes", () => {
  const present = entry("musthave", configMap("default/c"));
  const missing = entry("musthave", configMap("default/gone"));
  const withMetadata = (metadata) => [entry("musthave", configMap("default/c", undefined, metadata))];
  const raw = (text) => ({ "object-templates-raw": text });
  const twoLists = [present, missing].map((each) => JSON.stringify([each], null, 1)).join("\n---\n");

  test.for([
    ["unknown field spec.object-template", undefined, { "object-template": [missing] }],
    ["object-templates-raw must be a string", undefined, raw([missing])],
    ["unknown field objectSelecter", [{ ...present, objectSelecter: {} }]],
    ["unknown field objectSelecter", undefined, raw(JSON.stringify([{ ...present, objectSelecter: {} }]))],
    ["unknown field metadata.lables", withMetadata({ lables: { a: "b" } })],
    ["metadata.labels must be a map", withMetadata({ labels: ["a=b"] })],
    ["metadata.name must be a string", withMetadata({ name: '{{ "7" | toInt }}' })],
    ["a second YAML document", undefined, raw(twoLists)],
    ["a second YAML document", undefined, raw(`{{/* both */}}${twoLists}`)],
    [
      "the objectSelector cannot be applied",
      [entry("musthave", configMap('{{ "default" }}/'), { objectSelector: {} })],
    ],
  ])("%s", async ([message, entries, spec]) => {
    const { summary, causes } = await run([configuration("p", entries, spec)], [configMap("default/c")]);
    expect(summary.verdict).toBe("Unknown");
    expect(causes).toMatchObject([{ message: expect.stringContaining(message), file: "policies.yaml" }]);
  });

  test("a misspelt metadataComplianceType is an error", async () => {
    const more = { metadataComplianceType: "mustonlyhav" };
    expect(await judge("musthave", configMap("default/c"), configMap("default/c"), more)).toMatchObject({
      type: "error",
    });
  });

  test("a binding that misspells its subjects leaves the audit incomplete", async () => {
    const [placement, { subjects, ...binding }] = placed("all", {}, ["p"]);
    const sources = [
      configuration("q", [present]),
      policy("p", [missing]),
      placement,
      { ...binding, subject: subjects },
    ];
    const { summary, findings } = await run(sources, [configMap("default/c")]);
    expect([summary.verdict, findings[0].message]).toEqual(["Unknown", "unknown field subject"]);
  });

  test("a stray field that resembles none does pass", async () => {
    const wanted = configMap("default/c", undefined, { creationTimestamp: null });
    expect((await judge("musthave", wanted, configMap("default/c"), { note: "x" })).compliant).toBe(
      "Compliant",
    );
  });
});

describe("pruning", () => {
  const related = (name, createdByPolicy, uid = name) => ({
    object: configMap(`default/${name}`),
    properties: { createdByPolicy, uid },
  });
  const relatedObjects = [
    related("kept", true),
    related("made", true),
    related("adopted", false),
    related("replaced", true, "earlier"),
    related("gone", true),
  ];
  const cluster = [
    { ...configuration("one/p"), status: { relatedObjects } },
    ...["kept", "made", "adopted", "replaced"].map((uid) => configMap(`default/${uid}`, undefined, { uid })),
  ];
  const waits = { dependencies: [{ kind: "Policy", name: "other", compliance: "Compliant" }] };

  test.for([
    ["None", "default/kept", {}, []],
    ["DeleteIfCreated", "default/kept", {}, ["made"]],
    ["DeleteAll", "default/kept", {}, ["made", "adopted", "replaced"]],
    ["DeleteIfCreated", "default/kept", waits, ["kept", "made"]],
    ["DeleteAll", 'default/{{ fail "no" }}', {}, []],
  ])("%s, for a policy of %s with %j, deletes %j", async ([pruneObjectBehavior, path, spec, deleted]) => {
    const objectDefinition = configuration("p", [entry("musthave", configMap(path))], {
      pruneObjectBehavior,
    });
    const { causes } = await run([policy("p", [], spec, { objectDefinition })], cluster);
    expect(
      causes.filter(({ enforcing }) => enforcing === "delete").map((cause) => cause.object.name),
    ).toEqual(deleted);
  });
});

describe("secret values reach no report", () => {
  const live = secret({ stringData: { password: "live-s3cret" } });
  const read = '{{ fromSecret "default" "db" "password" | base64dec }}';
  const route = '(lookup "route.openshift.io/v1" "Route" "default" "r")';
  const ROUTE = object("route.openshift.io/v1", "Route", "default/r", {
    spec: { host: "shop.example.com", tls: { key: "key-s3cret" } },
  });
  test.for([
    ["a Secret's data", "musthave", secret({ stringData: { password: "wanted-s3cret" } }), []],
    ["data that should not be there", "mustonlyhave", secret({}), []],
    [
      "a derived value",
      "musthave",
      configMap("default/c", { url: `db:${read}` }),
      [configMap("default/c", { url: "old-s3cret" })],
    ],
    ["a derived name", "musthave", configMap(`default/${read}`), []],
    [
      "a derived key",
      "musthave",
      configMap("default/c", { [read]: "x" }),
      [configMap("default/c", { a: "b" })],
    ],
    [
      "a value derived from a Route's key",
      "musthave",
      configMap("default/c", { a: `{{ ${route}.spec.tls.key | upper }}` }),
      [configMap("default/c", { a: "b" }), ROUTE],
    ],
    [
      "a value derived from a Secret inside an object",
      "musthave",
      configMap("default/c", {
        a: '{{ (first (lookup "example.com/v1" "Widget" "default" "w").spec.l).stringData.a }}',
      }),
      [configMap("default/c", { a: "b" }), widget({ l: [secret({ stringData: { a: "inner-s3cret" } })] })],
    ],
    [
      "a Secret inside an object",
      "musthave",
      widget({ l: [secret({ stringData: { a: "inner-s3cret" } })] }),
      [widget({ l: [] })],
    ],
  ])("%s", async ([, type, wanted, others]) => {
    const { compliant, text } = await judge(type, wanted, [live, others].flat());
    expect(compliant).toBe("NonCompliant");
    expect(text).toContain("(redacted)");
    expect(text).not.toMatch(/s3cret|bGl2ZS1zM2NyZXQ|d2FudGVkLXMzY3JldA/i);
  });

  test("the rest of a Route is no secret", async () => {
    const wanted = configMap("default/c", { a: `{{ ${route}.spec.host }}` });
    const { fields } = await judge("musthave", wanted, [configMap("default/c", { a: "b" }), ROUTE]);
    expect(fields).toMatchObject([{ expected: '"shop.example.com"' }]);
  });

  test("nor does a word of a cluster template that the hub took from a Secret", async () => {
    const word = '{{hub (lookup "v1" "Secret" "" "db").data.word | base64dec hub}}';
    const result = await run(
      [policy("p", [entry("musthave", configMap("default/c", { a: `{{ ${word} }}` }))])],
      [object("v1", "Secret", "policies/db", { stringData: { word: "s3cret" } })],
      {},
      { hub: "one" },
    );
    expect(result.causes).toMatchObject([{ type: "error", message: expect.stringContaining("be parsed") }]);
    expect(JSON.stringify(result)).not.toContain("s3cret");
  });
});

describe("policies", () => {
  const [passes, fails] = ["mustnothave", "musthave"].map((type) => [entry(type, configMap("default/c"))]);
  const after = (name, compliance = "Compliant", kind = "Policy") => [{ kind, name, compliance }];
  const other = {
    "policy-templates": [
      { objectDefinition: object("policy.open-cluster-management.io/v1", "CertificatePolicy", "c") },
    ],
  };

  test("dependencies gate templates, and Unknown spreads through them", async () => {
    const result = await run(
      [
        policy("met", passes, { dependencies: after("good") }),
        policy("good", passes),
        policy("bad", fails),
        policy("unmet", passes, { dependencies: after("bad") }),
        policy("inverse", passes, { dependencies: after("bad", "NonCompliant") }),
        policy("ignored", fails, { dependencies: after("bad") }, { ignorePending: true }),
        policy(
          "undelivered",
          passes,
          {},
          { extraDependencies: after("ignored", "Compliant", "ConfigurationPolicy") },
        ),
        object("policy.open-cluster-management.io/v1beta1", "PolicySet", "policies/set", {
          spec: { policies: ["good", "bad"] },
        }),
        policy("on-set", passes, { dependencies: after("set", "Compliant", "PolicySet") }),
        policy("absent", passes, { dependencies: after("nowhere") }),
        policy("cycle", passes, { dependencies: after("cycle") }),
        policy("torn", passes, { dependencies: [...after("good"), ...after("good", "Pending")] }),
        policy("foreign", [], other),
        policy("on-foreign", passes, { dependencies: after("foreign") }, { ignorePending: true }),
        policy("empty", [], { "policy-templates": [] }),
        policy("off", fails, { disabled: true }),
      ],
      [],
    );
    const named = (state) =>
      result.clusters[0].policies.filter(({ compliant }) => compliant === state).map(({ name }) => name);
    expect(named("Compliant")).toEqual(["met", "good", "inverse", "ignored"]);
    expect(named("NonCompliant")).toEqual(["bad", "torn"]);
    expect(named("Pending")).toEqual(["unmet", "undelivered", "on-set", "absent", "cycle"]);
    expect(named("Unknown")).toEqual(["foreign", "on-foreign", "empty"]);
    expect(result.summary).toMatchObject({ notPlaced: 1, verdict: "NonCompliant" });
  });

  const fleet = {
    "fleetward.yaml":
      "clusters: {one: {env: prod}, two: {env: prod}, dev: {env: dev}}\nsources: [{path: policies.yaml}]\n",
    ...Object.fromEntries(["two", "dev", "stray"].map((name) => [`${name}/objects.yaml`, documents(HOME)])),
  };
  const all = { paths: [], snapshots: ["one", "two", "dev", "stray"] };

  test("placement and overrides decide where a policy counts; an unlisted cluster is Unknown", async () => {
    const enforcing = { bindingOverrides: { remediationAction: "enforce" } };
    const result = await run(
      [policy("p", passes), ...placed("prod", { env: "prod" }, ["p"], enforcing)],
      [],
      fleet,
      all,
    );
    expect(verdictsOf(result)).toEqual({
      one: { p: "Compliant" },
      two: { p: "Compliant" },
      dev: {},
      stray: { p: "Unknown" },
    });
    expect(result.clusters[0].policies[0].remediationAction).toBe("enforce");
    expect(result.summary.verdict).toBe("Unknown");
  });

  test("the text gives a shared cause once, and keeps control characters out", async () => {
    const wanted = [entry("musthave", configMap("default/a\u001b[2J"))];
    const text = auditText(await run([policy("p", wanted)], [], fleet, all), { color: false, isFull: false });
    expect(text.match(/is missing/g)).toHaveLength(1);
    expect(text).toContain("on one, two, dev, stray\n    enforcing would create it");
    expect(text).not.toContain("\u001b");
  });

  test("hub templates read the hub, if it is given", async () => {
    const wanted = configMap("default/c", {
      tier: '{{hub fromConfigMap "" "tiers" .ManagedClusterName hub}}',
    });
    const hub = { "hub/objects.yaml": documents(configMap("policies/tiers", { one: "gold" })) };
    const ask = async (options) =>
      verdictsOf(
        await run(
          [policy("p", [entry("musthave", wanted)])],
          [configMap("default/c", { tier: "gold" })],
          hub,
          options,
        ),
      ).one.p;
    expect([await ask({}), await ask({ snapshots: ["one", "hub"], hub: "hub" })]).toEqual([
      "Unknown",
      "Compliant",
    ]);
  });

  test.for([
    ["a broken snapshot file", { "one/more.yaml": "a: [" }],
    ["a damaged index", { "one/fleetward-snapshot.json": '{"version": 1}' }],
    ["a newer format", { "one/fleetward-snapshot.json": '{"version": 2}' }],
    ["an empty snapshot", { "one/objects.yaml": "" }],
  ])("%s never passes", async ([, files]) => {
    const result = await run([policy("p", passes)], [], files);
    expect(result.clusters).toMatchObject([{ compliant: "Unknown", unreachable: expect.any(String) }]);
    expect(result.causes).toEqual([
      { type: "unknown", message: expect.stringContaining("cannot be read"), fields: [] },
    ]);
  });

  test("a source that cannot be read keeps the run from passing", async () => {
    const { summary } = await run(
      [policy("p", passes)],
      [],
      { "more.yaml": "a: [" },
      { paths: ["policies.yaml", "more.yaml"] },
    );
    expect(summary).toMatchObject({ Compliant: 1, verdict: "Unknown", complete: false });
  });

  test("the evidence names the commit, and says when the sources differ from it", async () => {
    const cwd = folder({
      "policies/p.yaml": documents(policy("p", passes)),
      "one/objects.yaml": documents(HOME),
    });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd,
        encoding: "utf8",
      }).trim();
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "first"],
    ])
      git(...args);
    const evidence = async () => (await audit({ cwd, paths: ["policies"], snapshots: ["one"] })).evidence;
    expect(await evidence()).toMatchObject({
      commit: git("rev-parse", "HEAD"),
      uncommittedChanges: false,
    });
    appendFileSync(join(cwd, "policies/p.yaml"), "# edited\n");
    expect((await evidence()).uncommittedChanges).toBe(true);
  });
});
