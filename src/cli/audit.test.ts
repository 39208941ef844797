import { expect, test } from "vitest";
import { folder } from "../../test/support/folder.ts";
import { configMap, configuration, documents, entry } from "../../test/support/policies.ts";
import { main } from "./main.ts";

test("audit counts the clusters as it goes, and then clears the line", async () => {
  const cwd = folder({
    "policy.yaml": documents(configuration("p", [entry("musthave", configMap("default/c"))])),
    "a/objects.yaml": documents(configMap("default/c")),
    "b/objects.yaml": documents(configMap("default/c")),
  });
  const shown = [];
  const terminal = {
    cwd,
    env: {},
    out() {},
    err() {},
    status: (text) => shown.push(text),
    isInteractive: () => false,
    hasColor: () => false,
    readStdin: async () => new Uint8Array(),
  };
  expect(await main(["audit", "policy.yaml", "--snapshot", "a", "--snapshot", "b"], terminal)).toBe(0);
  expect(shown.slice(-3)).toEqual(["Auditing clusters 1/2", "Auditing clusters 2/2", undefined]);
});
