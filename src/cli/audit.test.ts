import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder } from "../../test/support/folder.ts";
import { configMap, configuration, documents, entry } from "../../test/support/policies.ts";
import { main } from "./main.ts";

test.for([
  { where: "on a terminal", isInteractive: true, shown: ["1/2", "2/2"] },
  { where: "in a log", isInteractive: false, shown: [] },
])("audit counts $shown $where", async ({ isInteractive, shown }) => {
  const cwd = folder({
    "policy.yaml": documents(configuration("p", [entry("musthave", configMap("default/c"))])),
    "a/objects.yaml": documents(configMap("default/c")),
    "b/objects.yaml": documents(configMap("default/c")),
  });
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const terminal = {
    cwd,
    env: {},
    out() {},
    err() {},
    status() {},
    isInteractive: () => isInteractive,
    hasColor: () => false,
    readStdin: async () => new Uint8Array(),
  };
  expect(await main(["audit", "policy.yaml", "--snapshot", "a", "--snapshot", "b"], terminal)).toBe(0);
  const text = stripVTControlCharacters(write.mock.calls.map(([chunk]) => String(chunk)).join(""));
  expect([...new Set(text.match(/(?<=Auditing clusters )\d\/\d/g))]).toEqual(shown);
});
