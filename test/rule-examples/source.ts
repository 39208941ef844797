import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { at, configMap, manifests, object, withFiles } from "../support/rule-examples.ts";

const A = configMap("web/a");
const ACCENTED = `${A}# café\n`;
const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 80\n`;
const listing = (entry, more = "") => ({
  files: { "app/kustomization.yaml": `resources:\n  - ${entry}\n${more}`, "app/a.yaml": A },
});
const gitInit = ({ cwd }) => execFileSync("git", ["init", "--quiet", cwd]);

export const EXAMPLES = {
  "source/conflicting-definitions": {
    files: {
      "fleetward.yaml": "clusters: {east: {}}\nsources: [{path: one}, {path: two}]\n",
      "one/all.yaml": configMap("web/a", "data: {size: small}"),
      "two/all.yaml": configMap("web/a", "data: {size: «large→small»}"),
    },
  },
  "source/duplicate-object": withFiles(
    { "app/b.yaml": configMap("web/«a→b»") },
    listing("a.yaml\n  - b.yaml"),
  ),
  "source/encoding": {
    ...at("café", manifests(ACCENTED), "all.yaml"),
    prepare: ({ cwd, fires }) => fires && writeFileSync(join(cwd, "all.yaml"), ACCENTED, "latin1"),
  },
  // Kustomize builds in a temporary folder, and here there is nowhere to make one.
  "source/failed": {
    ...listing("a.yaml", "namePrefix: new-\n"),
    file: "app",
    needs: ["kustomize"],
    prepare({ cwd, fires }) {
      if (fires) vi.stubEnv("TMPDIR", join(cwd, "absent"));
      onTestFinished(() => void vi.unstubAllEnvs());
    },
  },
  "source/git-failed": {
    ...manifests(A),
    file: ".",
    needs: ["git"],
    prepare(scene) {
      gitInit(scene);
      if (scene.fires) scene.env.PATH = "";
    },
  },
  "source/ignored-input": {
    ...at(
      "local.yaml",
      withFiles(
        { ".gitignore": "local.yaml\n", "«→app/local.yaml»": configMap("web/b") },
        listing("a.yaml\n  - local.yaml"),
      ),
      "app/kustomization.yaml",
    ),
    needs: ["git"],
    prepare: gitInit,
  },
  "source/incomplete-object": manifests(A.replace("name: a, ", "«→$&»")),
  "source/left-out": { files: { "a.yaml": A, "b.yaml": `«${LFS_POINTER}→${configMap("web/b")}»` } },
  "source/limit": {
    ...at("a.yaml", listing("a.yaml"), "app/kustomization.yaml"),
    prepare: ({ cwd, fires }) => fires && truncateSync(join(cwd, "app/a.yaml"), 64 * 2 ** 20 + 1),
  },
  "source/missing-file": listing("a.«yml→yaml»"),
  "source/misspelt-namespace": manifests(object("v1", "Namespace", "retail"), configMap("«retial→retail»/a")),
  "source/no-root": { files: { "app/a.«txt→yaml»": A }, command: "check app", file: "app" },
  "source/outside-repository": listing("«../../a.yaml→../app/a.yaml»"),
  "source/stray-fragment": at("object-templates-raw", manifests(`${A}«---\nobject-templates-raw: "[]"\n→»`)),
  "source/sync-override": withFiles(
    { "app/a.yaml": A },
    manifests(
      object(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        "flux-system/app",
        "spec:\n  path: ./app\n  patches: [«{patch: 'data: {}'}→»]",
      ),
    ),
  ),
  "source/unreadable": {
    ...at("link.yaml", listing("link.yaml"), "app/kustomization.yaml"),
    prepare: ({ cwd, fires }) => symlinkSync(fires ? "link.yaml" : "a.yaml", join(cwd, "app/link.yaml")),
  },
};
