// Label selectors as `kubectl -l` takes them: `env=prod,tier in (web,db),!legacy`.
import { isLabelKey, isLabelValue } from "./names.ts";
import { matchesSelector, type LabelRequirement, type Labels } from "./selector.ts";
import { stringAt } from "./value.ts";

const TERM =
  /^(?<not>!)?\s*(?<key>[^\s!=<>(),]+)(?:\s*(?<sign>==?|!=|[<>])\s*(?<value>[^\s(),]*)|\s+(?<word>in|notin)\s*\((?<list>[^()]*)\))?$/;

/** Parts a selector at the commas that are outside parentheses. */
export function splitTerms(selector: string): string[] {
  return selector.split(/,(?![^()]*\))/).map((term) => term.trim());
}

/** Beyond the usual operators, a term may have `<` or `>`. Undefined for one that is malformed. */
export function parseTerm(term: string): Required<LabelRequirement> | undefined {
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

export function meetsTerm(term: Required<LabelRequirement>, labels: Labels): boolean {
  const { key, operator, values } = term;
  if (operator !== "<" && operator !== ">") return matchesSelector({ matchExpressions: [term] }, labels);
  const [label = "", bound] = [stringAt(labels, key), values.join()];
  if (!/^\d+$/.test(label) || !/^\d+$/.test(bound)) return false;
  return operator === "<" ? Number(label) < Number(bound) : Number(label) > Number(bound);
}
