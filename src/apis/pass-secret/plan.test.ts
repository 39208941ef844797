import { expect, test } from "vitest";
import { released, standingOf } from "./ownership.ts";
import { planSecret } from "./plan.ts";

const TOKEN = "kubernetes.io/service-account-token";
const target = {
  namespace: "web",
  name: "db",
  type: "Opaque",
  immutable: false,
  labels: {},
  annotations: {},
};
const claimant = {
  namespace: "home",
  name: "db",
  uid: "u1",
  isHome: true,
  isInherited: false,
  secret: target,
};
const plan = (live, data = [["a", "MQ=="]], secret = {}) =>
  planSecret(
    { claimant: { ...claimant, secret: { ...target, ...secret } }, data: new Map(data), restarts: false },
    live,
    new Date(),
  );
const ours = JSON.parse(JSON.stringify(plan(undefined).secret));

test("a second pass writes nothing, whatever the keys are called", () => {
  const data = [
    ["__proto__", "MQ=="],
    ["constructor", ""],
  ];
  const secret = {
    annotations: { "fleetward.dev/owner-uid": "u2", "secrets.premiscale.com/last-updated": "x" },
  };
  const first = plan(undefined, data, secret);
  expect(first.added).toEqual(["__proto__", "constructor"]);
  expect(standingOf(first.secret, claimant, () => true)).toBe("owned");
  expect(plan(JSON.parse(JSON.stringify(first.secret)), data, secret).action).toBe("keep");
});

test.for([
  ["becoming immutable", ours, { immutable: true }, "update"],
  [
    "a new label on an immutable Secret",
    { ...ours, immutable: true },
    { immutable: true, labels: { a: "b" } },
    "update",
  ],
  ["ceasing to be immutable", { ...ours, immutable: true }, {}, "recreate"],
  ["another type", ours, { type: "kubernetes.io/tls" }, "recreate"],
])("%s", ([, live, secret, action]) => {
  expect(plan(live, undefined, secret).action).toBe(action);
});

test("a token that Kubernetes filled in stays, but not through a change of type", () => {
  const live = { ...ours, type: TOKEN, data: { ...ours.data, token: "dA==" } };
  expect(plan(live, undefined, { type: TOKEN })).toMatchObject({ action: "keep", foreign: [] });
  expect(plan(live).secret.data).toEqual(ours.data);
});

const upstream = { metadata: { annotations: { "secrets.premiscale.com/managed": "true" } }, data: { a: "" } };

test.for([
  ["pass-operator's, from home", upstream, {}, "adoptable"],
  ["pass-operator's, from a tenant", upstream, { isHome: false }, "foreign"],
  ["an empty one", {}, {}, "foreign"],
  ["an empty one, for an inherited PassSecret", {}, { isInherited: true }, "adoptable"],
  ["one restored from a backup with its PassSecret", ours, { uid: "u2" }, "adoptable"],
  ["one whose owner is gone", ours, { uid: "u2", name: "other" }, "foreign"],
  ["one retained for another", released(ours), { uid: "u2", name: "other" }, "foreign"],
  ["a copy", { ...ours, metadata: { ...ours.metadata, name: "copy" } }, {}, "foreign"],
])("the standing of %s", ([, secret, differences, standing]) => {
  expect(standingOf(secret, { ...claimant, ...differences }, () => false)).toBe(standing);
});
