import { join } from "node:path";
import { RE2JS, RE2JSException } from "re2js";
import type { Files } from "../../../core/files.ts";
import { spend, type Session } from "../evaluate/scope.ts";
import { invalid, type HclError } from "../values/errors.ts";

const TOKEN = /\\.|\[[!^]?(?:\\.|[^\]\\])+\]|./gsu;
const WILDCARDS: Readonly<Record<string, string>> = { "*": ".*", "?": "." };

function badPattern(): HclError {
  return invalid("this file pattern is not valid", "close every [ and {, or put \\\\ before it");
}

/** Writes out `{a,b}`, which may hold slashes, so that each pattern can be followed folder by folder. */
function alternatives(pattern: string, session: Session): string[] {
  const pending = [pattern];
  const done: string[] = [];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    spend(session, 100 + next.length);
    const group = /(?<!\\)\{([^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    else
      for (const choice of (group[1] ?? "").split(","))
        pending.push(next.slice(0, group.index) + choice + next.slice(group.index + group[0].length));
  }
  return done;
}

function matcherOf(segment: string): RE2JS {
  const source = segment.replace(TOKEN, (token) => {
    if (token === "[" || token === "{" || token === "\\") throw badPattern();
    if (token.startsWith("[")) return token.replace(/^\[!/, "[^");
    return WILDCARDS[token] ?? RE2JS.quote(token.replace(/^\\/, ""));
  });
  try {
    return RE2JS.compile(source, RE2JS.DOTALL);
  } catch (error) {
    throw error instanceof RE2JSException ? badPattern() : error;
  }
}

/** The absolute paths of the files that a pattern of `fileset` matches. */
export function filesetGlob(files: Files, folder: string, pattern: string, session: Session): string[] {
  const children = (parent: string, matcher?: RE2JS): string[] => {
    const names = files.kind(parent) === "directory" ? files.list(parent) : [];
    spend(session, 10 * (names.length + 1));
    return names.filter((name) => matcher?.matches(name) ?? true).map((name) => join(parent, name));
  };
  // A link back to a folder above would otherwise be followed for ever.
  const descendants = (path: string, above: readonly string[]): string[] => {
    if (files.kind(path) !== "directory") return [path];
    const real = files.realPath(path);
    return above.includes(real)
      ? []
      : [path, ...children(path).flatMap((child) => descendants(child, [...above, real]))];
  };
  const follow = (paths: readonly string[], segment: string): string[] => {
    if (segment === "**")
      return [
        ...new Set(
          paths.filter((path) => files.kind(path) === "directory").flatMap((path) => descendants(path, [])),
        ),
      ];
    if (!/[*?[{\\]/.test(segment)) return paths.map((path) => join(path, segment));
    const matcher = matcherOf(segment);
    return paths.flatMap((path) => children(path, matcher));
  };
  return alternatives(pattern, session)
    .flatMap((choice) => choice.split("/").reduce(follow, [folder]))
    .filter((path) => files.kind(path) === "file");
}
