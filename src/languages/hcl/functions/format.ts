import { LIMITS } from "../../../core/limits.ts";
import { spend, type CallContext } from "../evaluate/scope.ts";
import { invalid, pastLimit } from "../values/errors.ts";
import { TextBuilder } from "../values/text.ts";
import { BOOL, listType, NUMBER, STRING } from "../values/types.ts";
import {
  checkWeight,
  isSequence,
  listValue,
  weightOf,
  type HclValue,
  type StringValue,
} from "../values/value.ts";
import { anythingOrNull, convertArgument, hclFunction, text, type FunctionTable } from "./define.ts";
import { formatNumeric, shortest, type Verb } from "./format-numbers.ts";
import { graphemes } from "./graphemes.ts";
import { encodeHclJson, quoteJson } from "./json.ts";

const VERB = /%(?:%|([-+ #0]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z]))?/g;

function format(template: StringValue, args: readonly HclValue[], { at, session }: CallContext): StringValue {
  const builder = new TextBuilder();
  let [done, next, highest] = [0, 1, 0];
  for (const match of template.value.matchAll(VERB)) {
    spend(session, 2);
    builder.append(template, done, match.index + Number(match[0] === "%%"));
    done = match.index + match[0].length;
    if (match[0] === "%%") continue;
    const verb = readVerb(match);
    const position = Number(match[4] ?? next);
    const arg = args[position - 1];
    if (!arg)
      throw invalid(
        `the format needs value ${position}, but is given ${args.length}`,
        "add the value, or write %% for a percent sign",
      );
    [next, highest] = [position + 1, Math.max(highest, position)];
    if (verb.letter === "s" && match[0].length === 2 && arg.kind === "string") builder.append(arg);
    else builder.writeAt(formatOne(arg, verb), arg.at);
  }
  if (highest < args.length)
    throw invalid(`the format uses ${highest} of its ${args.length} values`, "remove the extra values");
  builder.append(template, done);
  return builder.finish(at);
}

function readVerb([, flags = "", width = "0", precision, , letter]: RegExpExecArray): Verb {
  if (letter === undefined || !"vtbdoxXeEfgGsq".includes(letter)) {
    throw invalid(
      "the format has a % that starts no known verb",
      "use a verb such as %s, %d or %v, or %% for a percent sign",
    );
  }
  checkWeight(Number(width));
  if (Number(precision) > LIMITS.hclExponent) {
    throw pastLimit(
      `this precision is past the limit of ${LIMITS.hclExponent} digits`,
      "ask for fewer digits",
    );
  }
  return {
    letter,
    flags,
    width: Number(width),
    precision: precision === undefined ? undefined : Number(precision),
  };
}

function formatOne(arg: HclValue, verb: Verb): string {
  const { letter, precision } = verb;
  if (letter === "v") return pad(verb.flags.includes("#") ? encodeHclJson(arg) : plainly(arg), verb);
  const type = letter === "t" ? BOOL : letter === "s" || letter === "q" ? STRING : NUMBER;
  const value = convertArgument(arg, type, `the value for %${letter}`);
  if (value.kind === "bool") return String(value.value);
  if (value.kind === "number") return formatNumeric(value.value, verb);
  if (value.kind !== "string")
    throw invalid(`the value for %${letter} is null`, "give it a value, or use %v");
  const cut = precision ? graphemes(value.value).slice(0, precision).join("") : value.value;
  return pad(letter === "q" ? quoteJson(cut) : cut, verb);
}

function plainly(value: HclValue): string {
  if (value.kind === "string") return value.value;
  return value.kind === "number" ? shortest(value.value) : encodeHclJson(value);
}

function pad(written: string, { flags, width }: Verb): string {
  if (width === 0) return written;
  const filler = (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - graphemes(written).length));
  return flags.includes("-") ? written + filler : filler + written;
}

function formatList(template: StringValue, args: readonly HclValue[], context: CallContext): HclValue {
  const lengths = new Set(args.filter(isSequence).map(({ items }) => items.length));
  if (lengths.size > 1)
    throw invalid("the lists given to formatlist() differ in length", "give lists of one length");
  const [length = 1] = lengths;
  let weight = 0;
  const rows = Array.from({ length }, (_, i) => {
    const row = format(
      template,
      args.map((arg) => (isSequence(arg) ? (arg.items[i] ?? arg) : arg)),
      context,
    );
    checkWeight((weight += weightOf(row)));
    return row;
  });
  return listValue(rows, STRING);
}

export const FORMAT_FUNCTIONS: FunctionTable = {
  format: hclFunction(
    { takes: [text], rest: anythingOrNull, gives: STRING },
    ([template, ...args], context) => format(template, args, context),
  ),
  formatlist: hclFunction(
    { takes: [text], rest: anythingOrNull, gives: listType(STRING) },
    ([template, ...args], context) => formatList(template, args, context),
  ),
};
