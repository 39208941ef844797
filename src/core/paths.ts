import { sep } from "node:path";

/** Whether a path is the folder or lies below it. Both must be absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
