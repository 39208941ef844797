import { isLabelKey, isLabelValue } from "../../core/names.ts";
import { matchesSelector, type LabelRequirement } from "../../core/selector.ts";
import { didYouMean } from "../../core/suggest.ts";
import { stringAt } from "../../core/value.ts";
import type { Cluster } from "../model.ts";

const TERM =
  /^(?<not>!)?\s*(?<key>[^\s!=<>(),]+)(?:\s*(?<sign>==?|!=|[<>])\s*(?<value>[^\s(),]*)|\s+(?<word>in|notin)\s*\((?<list>[^()]*)\))?$/;

/**
 * The clusters that `--clusters` asks for: those with any of its names, if it has some, that meet all
 * its other terms. Throws when that is none, since an answer about no cluster would look clean.
 */
export function selectClusters<T extends Cluster>(selector: string, clusters: readonly T[] | undefined): T[] {
  if (!clusters)
    throw new Error("choosing clusters needs a fleetward.yaml that lists them; `fleetward init` drafts one");
  const known = new Set(clusters.map(({ name }) => name));
  const terms = selector.split(/,(?![^()]*\))/).map((term) => term.trim());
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
  const { key, operator, values } = requirement;
  if (operator === "<" || operator === ">")
    return ({ labels }) => compares(stringAt(labels, key), operator, values.join());
  if (operator === "Exists") refuseUnknownWord(key, clusters);
  return ({ labels }) => matchesSelector({ matchExpressions: [requirement] }, labels);
}

function parseTerm(term: string): Required<LabelRequirement> | undefined {
  const { not, key = "", sign, value = "", word, list } = TERM.exec(term)?.groups ?? {};
  const values = (list ?? value).split(",").map((each) => each.trim());
  const relation = sign ?? word;
  const isValid = isLabelKey(key) && values.every(isLabelValue) && !(not && relation);
  return isValid ? { key, values, operator: operatorOf(relation, not) } : undefined;
}

function operatorOf(relation: string | undefined, not: string | undefined): string {
  if (!relation) return not ? "DoesNotExist" : "Exists";
  if (relation === "<" || relation === ">") return relation;
  return relation === "!=" || relation === "notin" ? "NotIn" : "In";
}

function compares(label: string | undefined, sign: string, bound: string): boolean {
  if (!/^\d+$/.test(label ?? "") || !/^\d+$/.test(bound)) return false;
  return sign === "<" ? Number(label) < Number(bound) : Number(label) > Number(bound);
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
