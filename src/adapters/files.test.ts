import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/support/folder.ts";
import { openFiles, repositoryOf } from "./files.ts";

function repository(files = {}) {
  const top = folder({
    "outside/secret.yaml": "a: 1",
    "repo/inside.yaml": "b: 2",
    "repo-twin/a.yaml": "",
    ...files,
  });
  const root = join(top, "repo");
  return { top, root, files: openFiles(root, root) };
}

test("nothing outside the repository is read, listed or even found", () => {
  const { top, root, files } = repository();
  symlinkSync(join(top, "outside"), join(root, "link"));
  symlinkSync("../outside/secret.yaml", join(root, "file.yaml"));
  for (const path of [
    "../outside/secret.yaml",
    "../outside/absent",
    "../repo-twin/a.yaml",
    "link/secret.yaml",
    "link",
    "file.yaml",
  ]) {
    for (const method of ["kind", "read", "list"]) {
      expect(() => files[method](`${root}/${path}`)).toThrow("outside the repository");
    }
  }
});

test("links that stay inside are followed, and a loop is an error", () => {
  const { root, files } = repository();
  symlinkSync(".", join(root, "here"));
  symlinkSync("loop", join(root, "loop"));
  expect(files.read(join(root, "here/inside.yaml")).text).toBe("b: 2");
  expect(() => files.read(join(root, "loop"))).toThrow("ELOOP");
});

test("a byte-order mark is dropped, and UTF-16 is read", () => {
  const { root, files } = repository({
    "repo/bom": "\ufeffa: é",
    "repo/wide": Buffer.from("\ufeffa: 1", "utf16le"),
  });
  expect(files.read(join(root, "bom")).text).toBe("a: é");
  expect(files.read(join(root, "wide"))).toMatchObject({ text: "a: 1", isUtf16: true });
});

test("an oversized file is refused unread", () => {
  const { root, files } = repository();
  truncateSync(join(root, "inside.yaml"), 2 ** 30);
  expect(() => files.read(join(root, "inside.yaml"))).toThrow("limit of 64 MiB");
});

test("the repository is Git's top level, else the working directory, else the path's folder", () => {
  const top = folder({ "git/.git/HEAD": "", "git/a/b/x.yaml": "", "plain/a/x.yaml": "" });
  expect(repositoryOf(join(top, "git/a/b/x.yaml"), join(top, "git/a"))).toBe(join(top, "git"));
  expect(repositoryOf(join(top, "plain/a"), join(top, "plain"))).toBe(join(top, "plain"));
  expect(repositoryOf(join(top, "plain/a/x.yaml"), join(top, "git"))).toBe(join(top, "plain/a"));
});
