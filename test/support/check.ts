import { check } from "../../src/index.ts";
import { folder } from "./folder.ts";

/** Checks a folder of these files, in this process. */
export const checkFiles = (files, options = {}) => check({ cwd: folder(files), ...options });

/** `SEVERITY RULE` for each finding of the given areas, with the text of the line that it points at. */
export async function findingsIn(files, areas = /./) {
  const { findings } = await checkFiles(files);
  return findings
    .filter(({ rule }) => areas.test(rule))
    .map((finding) => ({
      ...finding,
      what: `${finding.severity} ${finding.rule}`,
      text: String(files[finding.file]).split("\n")[finding.line - 1].trim(),
    }));
}

/** Replaces text in one file, and fails if it is not there. */
export function edited(files, file, from, to) {
  if (!files[file].includes(from)) throw new Error(`${file} lacks ${from}`);
  return { ...files, [file]: files[file].replace(from, () => to) };
}
