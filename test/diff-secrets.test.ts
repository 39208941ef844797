import { describe, expect, test } from "vitest";
import { GENERATOR, MOVE, adding, carrying, compare, expectEach } from "./support/diff-fleet.ts";

describe("secret values", () => {
  const secret = (password) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "key", namespace: "shop" },
    stringData: { password },
  });
  const module = (path, value) => [
    `${path}/main.tf`,
    `variable "v" {\n  sensitive = true\n  default = "${value}"\n}
resource "kubernetes_config_map" "a" {\n  metadata {\n    name = "a"\n    namespace = "shop"\n  }\n  data = { a = var.v }\n}
resource "kubernetes_cluster_role_binding" "a" {\n  metadata { name = "a" }
  role_ref {\n    api_group = "rbac.authorization.k8s.io"\n    kind = "ClusterRole"\n    name = "view"\n  }
  subject {\n    kind = "Group"\n    name = var.v\n  }\n}\n`,
  ];
  const inPolicy = [GENERATOR, "audit.yaml", "module"];
  test.for([
    { name: "a Secret", given: [adding(secret("hush-one"))], edits: [adding(secret("hush-two"))] },
    { name: "a Secret whose kind is misspelt", edits: [adding({ ...secret("hush-two"), kind: "secret" })] },
    {
      name: "a patch to a Secret",
      edits: [
        adding({
          apiVersion: "kustomize.toolkit.fluxcd.io/v1",
          kind: "Kustomization",
          metadata: { name: "shop" },
          spec: {
            patches: [{ target: { kind: "Secret" }, patch: "[{op: add, path: /data/a, value: hush}]" }],
          },
        }),
      ],
    },
    { name: "a new Secret", edits: [adding(secret("hush-two"))] },
    {
      name: "a Secret in a policy",
      given: [carrying(secret("hush-one"))],
      edits: [carrying(secret("hush-two"))],
    },
    {
      name: "a Secret in a policy that moves",
      given: [carrying(secret("hush-one"))],
      edits: [MOVE, carrying(secret("hush-two"))],
    },
    {
      name: "a sensitive variable",
      given: [module("shop/module", "hush-one")],
      edits: [module("shop/module", "hush-two")],
    },
    {
      name: "a sensitive variable in a policy",
      given: [inPolicy, module("hub/module", "hush-one")],
      edits: [module("hub/module", "hush-two")],
    },
    {
      name: "a sensitive variable in a policy that moves",
      given: [inPolicy, module("hub/module", "hush-one")],
      edits: [MOVE, module("hub/module", "hush-two")],
    },
  ])("are hidden in $name", async (each) => {
    const text = JSON.stringify(await compare(each));
    expect(text).toContain("(hidden)");
    expect(text).not.toContain("hush");
  });
});

describe("a store", () => {
  const [OWNER, LEAVER] = ["1111111111111111", "2222222222222222"];
  // The framing of an OpenPGP message: a session key for each recipient, then the data.
  const message = (keys, data = 0) =>
    Buffer.from([...keys.flatMap((key) => [0xc1, 10, 3, ...Buffer.from(key, "hex"), 1]), 0xd2, 2, 1, data]);
  const [IDS, ENTRY] = ["shop/store/.gpg-id", "shop/store/shop/login.gpg"];
  const given = [
    [IDS, `${OWNER}\n${LEAVER}\n`],
    [ENTRY, message([OWNER, LEAVER])],
  ];
  expectEach([
    {
      name: "keeps a recipient who only leaves .gpg-id",
      given,
      edits: [[IDS, `${LEAVER}\n`, ""]],
      gives: ["secrets retained shop/login"],
      at: `old/${IDS}:2`,
    },
    {
      name: "wants rotating after re-encryption",
      given,
      edits: [
        [IDS, `${OWNER}\n`],
        [ENTRY, message([OWNER])],
      ],
      gives: ["secrets lost shop/login", "secrets retained shop/login"],
    },
    {
      name: "shows a recipient whom .gpg-id does not name",
      given,
      edits: [[ENTRY, message([OWNER, LEAVER, "3".repeat(16)])]],
      gives: ["secrets gained shop/login"],
    },
    {
      name: "shows a new value",
      given,
      edits: [[ENTRY, message([OWNER, LEAVER], 7)]],
      gives: ["secrets changed shop/login"],
    },
    {
      name: "cannot judge a hidden recipient",
      given,
      edits: [[ENTRY, message([OWNER, LEAVER, "0".repeat(16)])]],
      gives: ["secrets unknown shop/login"],
    },
    { name: "means the same with its ids respelt", given, edits: [[IDS, LEAVER, `0x${LEAVER}`]], gives: [] },
  ]);
});
