import { expect, test } from "vitest";
import { coversPath, grantFor, permissionOf, readGrant } from "./grants.ts";
import { followLinks } from "./tree.ts";

const TOKEN = "kubernetes.io/service-account-token";
const claim = (namespace, target, type = "Opaque") => ({
  namespace,
  name: "db",
  keys: [{ key: "a", path: "/teams/x" }],
  secret: { namespace: target, name: "db", type },
});
function verdict(passSecret, specs, isStrict = false) {
  const grants = specs.map((spec) => readGrant({ spec: { paths: ["teams/{namespace}/"], ...spec } }));
  const permission = permissionOf(passSecret, { home: "home", isStrict, protectedSecrets: [], grants });
  return permission.reason ?? permission.paths.join();
}

test.for([
  ["home needs no grant", claim("home", "web"), [], "/"],
  ["home needs one for a token", claim("home", "web", TOKEN), [], "NotGranted"],
  ["home needs one for kube-system", claim("home", "kube-system"), [], "NotGranted"],
  ["a tenant gets nothing by default", claim("web", "web"), [], "NotGranted"],
  ["a pattern lets it in", claim("web-a", "web-a"), [{ namespaces: ["web-*"] }], "teams/web-a/"],
  ["a name is no pattern", claim("web-a", "web-a"), [{ namespaces: ["web"] }], "NotGranted"],
  ["the default target is the source", claim("web", "shop"), [{ namespaces: ["web"] }], "NotGranted"],
  [
    "a target may follow the source",
    claim("web", "web-dev"),
    [{ namespaces: ["*"], targetNamespaces: ["{namespace}-*"] }],
    "teams/web/",
  ],
  [
    "no target pattern reaches kube-",
    claim("web", "kube-system"),
    [{ namespaces: ["web"], targetNamespaces: ["*", "kube-*"] }],
    "NotGranted",
  ],
  ["no source pattern does", claim("kube-system", "kube-system"), [{ namespaces: ["*"] }], "NotGranted"],
  [
    "its own name does",
    claim("kube-system", "kube-system"),
    [{ namespaces: ["kube-system"] }],
    "teams/kube-system/",
  ],
  ["a token must be listed", claim("web", "web", TOKEN), [{ namespaces: ["web"] }], "NotGranted"],
  [
    "an empty list of types allows none",
    claim("web", "web"),
    [{ namespaces: ["web"], types: [] }],
    "NotGranted",
  ],
  [
    "one grant's type and another's target do not add up",
    claim("web", "shop", TOKEN),
    [
      { namespaces: ["web"], types: [TOKEN] },
      { namespaces: ["web"], targetNamespaces: ["shop"] },
    ],
    "NotGranted",
  ],
])("%s", ([, passSecret, grants, expected]) => {
  expect(verdict(passSecret, grants)).toBe(expected);
});

test("under strict tenancy home needs a grant, and the proposed one is enough", () => {
  const passSecret = claim("home", "kube-system", TOKEN);
  expect(verdict(claim("home", "home"), [], true)).toBe("NotGranted");
  expect(verdict(passSecret, [grantFor(passSecret, "home").spec], true)).toBe("teams/x");
});

test.for([
  ["teams/web", "teams/web/db", true],
  ["/teams/web", "teams/web", true],
  ["teams/web/", "teams/web", false],
  ["teams/web", "teams/website/db", false],
  ["/", "any/thing", true],
  ["", "any", false],
  ["//", "any", false],
  ["teams/..", "any", false],
])("the path %j covers %s: %s", ([path, entry, expected]) => {
  expect(coversPath([path], entry)).toBe(expected);
});

test.for([
  ["dir/file", "real/deep/file"],
  ["dir/up", "real/file"],
  ["loop", undefined],
  ["absolute", undefined],
  ["out/file", undefined],
])("%s leads to %s", ([path, expected]) => {
  const links = {
    dir: "real/deep",
    "real/deep/up": "../file",
    loop: "loop",
    absolute: "/real",
    out: "real/../..",
  };
  const tree = new Map(Object.entries(links).map(([name, link]) => [name, { link }]));
  expect(followLinks(tree, path)).toBe(expected);
});
