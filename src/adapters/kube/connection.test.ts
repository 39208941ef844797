import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../../test/support/folder.ts";
import { resolveConnection } from "./connection.ts";
import { proxyFor } from "./proxy.ts";

const config = (name, host) => `current-context: ${name}
clusters: [{name: shared, cluster: {server: "https://ci:word@${host}/k8s/", certificate-authority: ca.crt}}]
contexts: [{name: ${name}, context: {cluster: shared, namespace: ${name}-ns}}]
`;

test("the first file to define a name wins, and its paths start at its own folder", () => {
  const cwd = folder({
    "a/config": `\ufeff${config("one", "a.example.com").replaceAll("\n", "\r\n")}`,
    "a/ca.crt": "first",
    "b/config": config("two", "b.example.com"),
  });
  const env = { KUBECONFIG: ["missing", "a/config", "", "b/config"].join(delimiter) };
  expect(resolveConnection({ cwd, env }).context).toBe("one");
  expect(resolveConnection({ cwd, env, context: "two" })).toMatchObject({
    server: "https://a.example.com/k8s",
    namespace: "two-ns",
    certificateAuthority: Buffer.from("first"),
  });
});

test.for([
  { files: {}, message: /^no kubeconfig was found at .*config; name one/ },
  { files: {}, kubeconfig: "named", message: /named does not exist$/ },
  { files: { ".kube/config": "" }, message: /sets no current context/ },
  { files: { ".kube/config": config("prod", "a") }, context: "prd", message: /did you mean "prod"/ },
  { files: { ".kube/config": config("a", "") }, message: /needs a server, as https:..HOST:PORT$/ },
  {
    files: { ".kube/config": "token: *private" },
    message: /config:1:\d+: this is not valid YAML for a kubeconfig$/,
  },
])("there is no default address: $message", ({ files, message, ...request }) => {
  const cwd = folder(files);
  expect(() => resolveConnection({ cwd, env: { HOME: cwd }, ...request })).toThrow(message);
});

test.for([
  ["api.example.com", "", true],
  ["127.0.0.1", "", false],
  ["[::1]", "", false],
  ["api.example.com", "other.example, Example.com", false],
  ["badexample.com", "example.com", true],
  ["example.com", ".example.com", true],
  ["api.example.com:6443", "example.com:443", true],
  ["api.example.com", "*.example.com:443", false],
  ["192.0.2.9", "192.0.2.0/24", false],
  ["192.0.2.9", "192.0.2.0/99", true],
  ["api.example.com", "*", false],
])("%s with NO_PROXY=%s is proxied: %s", ([host, NO_PROXY, isProxied]) => {
  const proxy = proxyFor(new URL(`https://${host}`), undefined, {
    https_proxy: "proxy.example.com:3128",
    NO_PROXY,
  });
  expect(proxy?.host).toBe(isProxied ? "proxy.example.com:3128" : undefined);
});
