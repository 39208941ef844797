import { isLabelKey, isLabelValue } from "../../../core/names.ts";
import { matchesSelector, type Labels } from "../../../core/selector.ts";
import { invalid } from "./failure.ts";

type Test = (labels: Labels) => boolean;

const REQUIREMENT =
  /^(?:(!?)\s*([^\s!=<>()]+)|([^\s!=<>()]+)(?:\s*(==|!=|[=<>])\s*(\S*)|\s+(in|notin)\s*\(([^()]*)\)))$/;
/** A comma that is not inside parentheses. */
const SEPARATOR = /,(?![^()]*\))/;
/** Far above what a URL can carry to an API server. */
const LONGEST = 10_000;

/** Reads a selector as `kubectl -l` takes it: `env=prod,tier in (web,db),!legacy`. */
export function parseLabelQuery(text: string): Test {
  if (text.length > LONGEST) throw malformed();
  const tests = text.trim() === "" ? [] : text.split(SEPARATOR).map((part) => parseRequirement(part.trim()));
  return (labels) => tests.every((test) => test(labels));
}

function malformed(): Error {
  return invalid(
    "the label selector is not valid",
    "write it as for kubectl -l, such as env=prod or tier in (web,db)",
  );
}

function partsOf(text: string): [not: string | undefined, key: string, ...rest: (string | undefined)[]] {
  const [, not, bare = "", key = bare, ...rest] = REQUIREMENT.exec(text) ?? [];
  return [not, key, ...rest];
}

function parseRequirement(text: string): Test {
  const [not, key, sign, value, word, listed] = partsOf(text);
  const values = (value ?? listed ?? "").split(",").map((item) => item.trim());
  if (!isLabelKey(key) || !values.every(isLabelValue)) throw malformed();
  if (sign === "<" || sign === ">") return numeric(key, sign, values.join());
  const operator = operatorOf(not ?? sign ?? word);
  return (labels) => matchesSelector({ matchExpressions: [{ key, operator, values }] }, labels);
}

function operatorOf(written: string | undefined): string {
  if (written === "") return "Exists";
  if (written === "!") return "DoesNotExist";
  return written === "!=" || written === "notin" ? "NotIn" : "In";
}

function numeric(key: string, sign: string, bound: string): Test {
  if (!/^\d+$/.test(bound)) throw malformed();
  return (labels) => {
    const value = Object.hasOwn(labels, key) ? (labels[key] ?? "") : "";
    return (
      /^\d+$/.test(value) && (sign === "<" ? BigInt(value) < BigInt(bound) : BigInt(value) > BigInt(bound))
    );
  };
}
