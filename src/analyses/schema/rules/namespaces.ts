import { identityOf } from "../../../core/identity.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import { BUILTIN_NAMESPACES } from "../../../core/well-known.ts";

export const misspeltNamespace: Rule<readonly Placed[]> = {
  id: "source/misspelt-namespace",
  severity: "warning",
  title: "An object's namespace is not in the sources, and looks like a slip",
  explanation:
    "Namespaces are often created elsewhere, so an undeclared one is not reported as such. It is when one added, dropped or swapped letter turns it into a namespace of the same destination that is declared, built in, or used by at least twice as many objects.",
  fix: "Correct the namespace, or add its Namespace to the sources.",
  *check(objects) {
    const users = new Map<string, Placed[]>();
    const declared = new Set(BUILTIN_NAMESPACES);
    for (const source of objects.filter(({ intent }) => intent !== "forbidden")) {
      const { apiVersion, kind, namespace, name } = identityOf(source.object);
      if (kind === "Namespace" && apiVersion === "v1") declared.add(name);
      if (users.has(namespace)) users.get(namespace)?.push(source);
      else if (namespace && namespace.length <= 63) users.set(namespace, [source]);
    }
    const undeclared = [...users].filter(([name]) => !declared.has(name));
    const neighboursOf = neighbourFinder(undeclared.length > 0 ? [...declared, ...users.keys()] : []);
    for (const [name, sources] of undeclared) {
      const isBetter = (other: string): boolean =>
        declared.has(other) || (users.get(other)?.length ?? 0) >= 2 * sources.length;
      const meant = neighboursOf(name).find(isBetter);
      if (meant === undefined) continue;
      const [message, hint] = [`no source declares the namespace ${name}`, `did you mean "${meant}"?`];
      for (const source of sources) yield { source, path: ["metadata", "namespace"], message, hint };
    }
  },
};

/** Finds names one slip away by look-up, since comparing thousands of namespaces in pairs would be slow. */
function neighbourFinder(names: readonly string[]): (name: string) => string[] {
  const known = new Set(names);
  const longer = new Map(
    [...known].flatMap((name) => withoutOneLetter(name).map((shorter) => [shorter, name])),
  );
  return (name) =>
    [...withoutOneLetter(name), ...swapped(name), longer.get(name) ?? name].filter(
      (other) => other !== name && known.has(other),
    );
}

/** Digits and short suffixes tell siblings apart, so only letters in a word of three or more count. */
function letterIndexes(name: string): number[] {
  return [...name.matchAll(/[a-z]{3,}/g)].flatMap(({ 0: word, index }) =>
    Array.from(word, (_, i) => index + i),
  );
}

function withoutOneLetter(name: string): string[] {
  return letterIndexes(name).map((i) => name.slice(0, i) + name.slice(i + 1));
}

function swapped(name: string): string[] {
  return letterIndexes(name).map(
    (i) => name.slice(0, i) + name.charAt(i + 1) + name.charAt(i) + name.slice(i + 2),
  );
}
