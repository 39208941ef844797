import { meetsTerm, parseTerm, splitTerms } from "../core/label-query.ts";
import { didYouMean } from "../core/suggest.ts";
import type { Cluster } from "./fleet.ts";

/**
 * The clusters that `--clusters` asks for: those with any of its names, if it has some, that meet all
 * its other terms. Throws when that is none, since an answer about no cluster would look clean.
 */
export function selectClusters<T extends Cluster>(selector: string, clusters: readonly T[] | undefined): T[] {
  if (!clusters)
    throw new Error("choosing clusters needs a fleetward.yaml that lists them; `fleetward init` drafts one");
  const known = new Set(clusters.map(({ name }) => name));
  const terms = splitTerms(selector);
  const names = terms.filter((term) => known.has(term));
  const tests = terms.filter((term) => !known.has(term)).map((term) => testOf(term, clusters));
  const chosen = clusters.filter(
    (cluster) => (names.length === 0 || names.includes(cluster.name)) && tests.every((test) => test(cluster)),
  );
  if (chosen.length === 0) throw new Error(`no cluster matches ${selector}; ${hintFor(terms, clusters)}`);
  return chosen;
}

function testOf(term: string, clusters: readonly Cluster[]): (cluster: Cluster) => boolean {
  const requirement = parseTerm(term);
  if (!requirement)
    throw new Error(
      `"${term}" is neither a cluster's name nor a selector such as env=prod or 'env in (a,b)'`,
    );
  if (requirement.operator === "Exists") refuseUnknownWord(requirement.key, clusters);
  return ({ labels }) => meetsTerm(requirement, labels);
}

function refuseUnknownWord(word: string, clusters: readonly Cluster[]): void {
  const words = new Set(clusters.flatMap(({ name, labels }) => [name, ...Object.keys(labels)]));
  if (!words.has(word))
    throw new Error(
      `no cluster has the name or label ${word}; ${didYouMean(word, words, "see fleetward.yaml")}`,
    );
}

function hintFor(terms: readonly string[], clusters: readonly Cluster[]): string {
  const pairs = new Set(
    clusters.flatMap(({ labels }) => Object.entries(labels).map((pair) => pair.join("="))),
  );
  const odd = terms.find((term) => /^[^!=]+=/.test(term) && !pairs.has(term));
  return didYouMean(odd ?? "", pairs, "see the labels in fleetward.yaml");
}
