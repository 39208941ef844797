import { LIMITS } from "../../core/limits.ts";

/** The files of one commit of a store, by path. */
export type Tree = ReadonlyMap<string, TreeFile>;

export interface TreeFile {
  /** Git's id of the content. */
  readonly blob: string;
  readonly size: number;
  /** Where it leads, for a symbolic link. */
  readonly link?: string;
}

/**
 * The path that a path leads to through links, whether or not a file is there, so that permission can be
 * judged before existence. Undefined when it leaves the store or loops.
 */
export function followLinks(tree: Tree, path: string): string | undefined {
  const ahead = path.split("/");
  const behind: string[] = [];
  let links = 0;
  for (let segment = ahead.shift(); segment !== undefined; segment = ahead.shift()) {
    if (segment === ".." && behind.pop() === undefined) return undefined;
    if (/^\.{0,2}$/.test(segment)) continue;
    const link = tree.get([...behind, segment].join("/"))?.link;
    if (link === undefined) behind.push(segment);
    else if (link.startsWith("/") || ++links > LIMITS.storeLinks) return undefined;
    else ahead.unshift(...link.split("/"));
  }
  return behind.join("/");
}
