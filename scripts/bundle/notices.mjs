import { readdirSync, readFileSync } from "node:fs";
import { inProject, readProjectJson } from "../project.mjs";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** The licence of every package that esbuild's metafiles show as an input. */
export function notices(metafiles) {
  const files = metafiles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const sections = [...folders].sort((a, b) => a.localeCompare(b, "en")).map(notice);
  return ["The files in this folder contain code from these packages.\n", ...sections].join("\n");
}

function notice(folder) {
  const { name, version, license } = readProjectJson(folder, "package.json");
  const file = readdirSync(inProject(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to ship`);
  return `${"=".repeat(80)}\n${name} ${version} (${license})\n\n${readFileSync(inProject(folder, file), "utf8")}`;
}
