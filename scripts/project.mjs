import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = join(fileURLToPath(import.meta.url), "../..");

export const inProject = (...parts) => join(ROOT, ...parts);

export const readProjectJson = (...parts) => JSON.parse(readFileSync(inProject(...parts), "utf8"));
