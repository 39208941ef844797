import { dirname } from "node:path";
import { orNothing } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";
import { marks, type RenderScope } from "../context.ts";

/** A folder whose files something sends to a cluster. */
export interface DeployedFolder {
  readonly path: string;
  /** Its subfolders are sent with it. */
  readonly isRecursive: boolean;
}

export interface Deployment {
  /** Whether a path is deployed itself, or lies in a plain folder that is. */
  reaches(path: string, isFolder?: boolean): boolean;
  /** The same, unless a root on the way is taken as a whole, as a kustomization is. */
  deploys(path: string, isFolder?: boolean): boolean;
}

/** Tells whether a folder holds a file that makes it a root, or a package. Each is listed once. */
function marked(way: "folder" | "package", { files, sources }: RenderScope): (folder: string) => boolean {
  const known = new Map<string, boolean>();
  return (folder) => {
    const names = known.has(folder) ? [] : (orNothing(() => files.list(folder)) ?? []);
    const isMarked = known.get(folder) ?? sources.some((row) => marks(row, way, names));
    known.set(folder, isMarked);
    return isMarked;
  };
}

/** Tells whether a folder is no root, and has no package above it in the repository. */
export function plainFolders(scope: RenderScope): (folder: string) => boolean {
  const [isRoot, isPackage] = [marked("folder", scope), marked("package", scope)];
  const isPackaged = (folder: string): boolean =>
    isPackage(folder) ||
    (folder !== scope.files.root && folder !== dirname(folder) && isPackaged(dirname(folder)));
  return (folder) => !isRoot(folder) && !isPackaged(folder);
}

export function deploymentOf(folders: readonly DeployedFolder[], scope: RenderScope): Deployment {
  const isRoot = marked("folder", scope);
  const holders = (path: string, isFolder: boolean): DeployedFolder[] =>
    folders.filter(
      (each) =>
        (each.isRecursive ? isInside(each.path, path) : !isFolder && each.path === dirname(path)) &&
        !isRoot(each.path),
    );
  const isPlainBelow = (top: string, path: string): boolean =>
    path === top || (!isRoot(dirname(path)) && isPlainBelow(top, dirname(path)));
  return {
    reaches: (path, isFolder = false) =>
      folders.some((each) => isInside(path, each.path)) || holders(path, isFolder).length > 0,
    deploys: (path, isFolder = false) =>
      folders.some((each) => each.path === path) ||
      holders(path, isFolder).some((each) => isPlainBelow(each.path, path)),
  };
}
