// What every row of the sources' registry promises.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { FEATURES } from "../src/cli/features.ts";
import { renderingOnce } from "../src/engine/diff/render-once.ts";
import { readSources, renderSources } from "../src/engine/sources.ts";
import type { SourceRow } from "../src/model/source.ts";
import { SOURCES } from "../src/sources/registry.ts";
import { adminBinding, adminObject, EVERY_FORMAT } from "./support/every-format.ts";
import { folder } from "./support/folder.ts";

const FILES = {
  ...EVERY_FORMAT,
  "sources/overlay/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n",
  "sources/overlay/patch.yaml": adminBinding("kustomize").replace(/kustomize\n$/, "patched\n"),
  "sources/store/.gpg-id": "ops@example.com\n",
  "sources/store/team/.gpg-id": "team@example.com\n",
  "sources/store/team/token.gpg": "not encrypted",
};

/** A folder for each row. A new row fails here until it has one. */
const EXAMPLES = {
  kustomize: "sources/overlay",
  kpt: "sources/package",
  "pass-store": "sources/store",
  access: "sources/variables",
  terraform: "sources/module",
  generator: "sources/policy",
  "gcp-listing": "sources/network",
  manifests: "sources/plain",
};

/** The registry, with the ids of the rows that get loaded. */
function watched() {
  const loaded = new Set<string>();
  const sources = SOURCES.map((row) => ({ ...row, load: () => (loaded.add(row.id), row.load()) }));
  return { loaded, features: { ...FEATURES, sources } };
}

async function read(cwd: string, path: string, request = {}) {
  const { sent } = await readSources(
    { features: FEATURES, cwd, env: process.env, paths: [path], ...request },
    false,
  );
  const roots = sent.map(({ root }) => root);
  const parts = roots.map(({ objects, findings, gaps, facts }) => ({ objects, findings, gaps, facts }));
  return {
    roots,
    inputs: new Set(roots.flatMap(({ inputs }) => [...inputs])),
    result: JSON.stringify(parts, (_, value) => (value instanceof Map ? [...value] : value)),
  };
}

test("the folders are the rows", () => {
  const folders = readdirSync(inProject("src/sources"), { withFileTypes: true }).filter((each) =>
    each.isDirectory(),
  );
  expect(folders.map(({ name }) => name).sort()).toEqual(SOURCES.map(({ id }) => id).sort());
});

test("building one manifest loads no other source", async () => {
  const { loaded, features } = watched();
  const { objects } = await renderSources({
    features,
    cwd: folder(FILES),
    env: {},
    paths: ["sources/plain/a.yaml"],
  });
  expect([objects.length, [...loaded]]).toEqual([1, ["manifests"]]);
});

describe.for(SOURCES.map(({ id }) => id))("%s", (id) => {
  const path = EXAMPLES[id];

  test("is loaded for its own files, and no other source is", async () => {
    const { loaded, features } = watched();
    const { roots } = await read(folder(FILES), path, { features });
    expect(roots.flatMap(({ findings }) => findings.filter(({ severity }) => severity === "error"))).toEqual(
      [],
    );
    expect([...loaded].filter((each) => each !== "manifests" || id === each)).toEqual([id]);
  });

  test("has every file that it depends on among its inputs", async () => {
    const cwd = folder(FILES);
    const before = await read(cwd, path);
    const others = Object.keys(FILES).filter((name) => !before.inputs.has(join(cwd, name)));
    for (const name of others) rmSync(join(cwd, name));
    expect(others.length).toBeLessThan(Object.keys(FILES).length);
    expect((await read(cwd, path)).result).toEqual(before.result);
  });

  test("is never shared between checkouts that differ in an input, or in a folder that it lists", async () => {
    const cwd = folder(FILES);
    const { inputs } = await read(cwd, path);
    const own = Object.keys(FILES).filter((name) => inputs.has(join(cwd, name)));
    for (const name of own) {
      const { [name]: _, ...without } = FILES;
      for (const other of [
        { ...FILES, [name]: "{" },
        { ...without, [`${dirname(name)}/.keep`]: "" },
      ]) {
        const [memo, changed] = [renderingOnce(), folder(other)];
        await read(cwd, path, { memo });
        expect((await read(changed, path, { memo })).result).toEqual((await read(changed, path)).result);
      }
    }
    expect(own).not.toEqual([]);
  });
});

describe("a root is shared between checkouts", () => {
  const objectsOf = async (...args: Parameters<typeof read>) => (await read(...args)).roots[0].objects;

  test("while every answer is the same", async () => {
    const memo = renderingOnce();
    const first = await objectsOf(folder(FILES), EXAMPLES.terraform, { memo });
    const other = folder({ ...FILES, "sources/plain/a.yaml": "changed" });
    const { roots, inputs } = await read(other, EXAMPLES.terraform, { memo });
    expect(roots[0].objects).toBe(first);
    expect(inputs).toContain(join(other, "sources/module/decoded.yaml"));
  });

  test("unless a variable that it asked for differs", async () => {
    const [memo, cwd] = [renderingOnce(), folder(FILES)];
    const first = await objectsOf(cwd, EXAMPLES.terraform, { memo, env: {} });
    expect(await objectsOf(cwd, EXAMPLES.terraform, { memo, env: { HOME: "/" } })).toBe(first);
    expect(await objectsOf(cwd, EXAMPLES.terraform, { memo, env: { TF_VAR_user: "a" } })).not.toBe(first);
  });

  test("unless a file that it looked for in vain appears", async () => {
    const [memo, cwd] = [
      renderingOnce(),
      folder({ "app/kustomization.yaml": "resources: [sub/a.yaml]", "app/sub/b": "" }),
    ];
    expect(await objectsOf(cwd, "app", { memo })).toEqual([]);
    writeFileSync(join(cwd, "app/sub/a.yaml"), adminBinding("a"));
    expect(await objectsOf(cwd, "app", { memo })).toHaveLength(1);
  });
});

test("a new row is discovered, and reached by id, with no other edit", async () => {
  const admins: SourceRow = {
    id: "admins",
    files: [{ name: /^Chart\.yaml$/, is: "folder" }],
    rules: async () => [],
    load: async () => ({
      render({ path }, { files }) {
        const source = files.read(join(path, "admin.txt"));
        const objects = [{ object: adminObject(source.text), origin: () => source.positionAt(0) }];
        return { objects, findings: [], gaps: [] };
      },
    }),
  };
  const pointer: SourceRow = {
    id: "pointer",
    files: [{ name: /\.pointer$/, is: "file" }],
    rules: async () => [],
    load: async () => ({
      render: ({ path }, context) =>
        context.render({ source: "admins", path: join(dirname(path), context.files.read(path).text) }),
    }),
  };
  const cwd = folder({
    "a/Chart.yaml": "name: a",
    "a/admin.txt": "ann",
    "b/admin.txt": "bob",
    "to.pointer": "b",
  });
  const { roots } = await read(cwd, ".", {
    features: { ...FEATURES, sources: [admins, pointer, ...SOURCES] },
  });
  expect(roots.map(({ kind, path, objects }) => [kind, path, objects[0].object.metadata.name])).toEqual([
    ["admins", "a", "ann"],
    ["pointer", "to.pointer", "bob"],
  ]);
  expect(roots[1].inputs).toContain(join(cwd, "b/admin.txt"));
});
