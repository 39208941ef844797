// Go's fmt: Sprint, Sprintln and Sprintf, with the marks that it leaves in place of an error.
import { checkSize } from "../failure.ts";
import { charactersOf } from "./bytes.ts";
import { Dict, goTypeOf, integerOf, isNothing, Sized, Slice, Struct, type GoValue } from "./value.ts";
import { formatFloatVerb, formatInteger, formatString, pad, type GoVerb } from "./verbs.ts";

const PLAIN: GoVerb = { letter: "v", flags: "" };

/** What `%v` prints. */
export function showValue(value: GoValue): string {
  return typeof value === "string" ? value : formatValue(value, PLAIN);
}

/** A space goes between two operands when neither is a string. */
export function sprint(values: readonly GoValue[]): string {
  const isSpaced = (i: number): boolean =>
    i > 0 && typeof values[i] !== "string" && typeof values[i - 1] !== "string";
  return values.map((value, i) => (isSpaced(i) ? " " : "") + showValue(value)).join("");
}

function formatValue(value: GoValue, verb: GoVerb): string {
  if (isNothing(value)) return "vT".includes(verb.letter) ? pad("<nil>", verb) : `%!${verb.letter}(<nil>)`;
  if (verb.letter === "T") return formatString(goTypeOf(value), { ...verb, letter: "s" }) ?? "";
  if (value instanceof Slice || value instanceof Dict) return formatCollection(value, verb);
  const plain = { ...verb, letter: "v" };
  return formatScalar(value, verb) ?? `%!${verb.letter}(${goTypeOf(value)}=${formatScalar(value, plain)})`;
}

function formatScalar(
  value: boolean | string | bigint | number | Sized | Struct,
  verb: GoVerb,
): string | undefined {
  if (typeof value === "string") return formatString(value, verb);
  if (typeof value === "boolean") return "tv".includes(verb.letter) ? pad(String(value), verb) : undefined;
  if (typeof value === "number") return formatFloatVerb(value, verb);
  if (typeof value === "bigint") return formatInteger(value, verb);
  if (value instanceof Struct) return formatString(value.text(), verb);
  return (value.named && formatString(value.named.text, verb)) ?? formatInteger(value.value, verb);
}

function formatCollection(value: Slice | Dict, verb: GoVerb): string {
  const { isGoSyntax } = verb;
  let size = 0;
  const part = (item: GoValue): string => {
    const nil = isGoSyntax ? "interface {}(nil)" : "<nil>";
    const written = isNothing(item) ? nil : formatValue(item, verb);
    checkSize((size += written.length));
    return written;
  };
  const parts =
    value instanceof Slice ? value.items.map(part) : value.sorted().map((pair) => pair.map(part).join(":"));
  if (isGoSyntax) return goTypeOf(value) + (value.isNil ? "(nil)" : `{${parts.join(", ")}}`);
  return `${value instanceof Dict ? "map" : ""}[${parts.join(" ")}]`;
}

const DIRECTIVE =
  /%(?<flags>[-+# 0]*)(?<widthIndex>\[[^\]]*\])?(?<width>\*|\d+)?(?:(?<dot>\.)(?=[^])(?<precisionIndex>\[[^\]]*\])?(?<precision>\*|\d+)?)?(?<index>\[[^\]]*\])?(?<letter>[\xc2-\xf4][\x80-\xbf]*|[^])?/g;
/** Go takes a greater width or precision for a mistake. */
const WIDEST = 1_000_000n;

/** The operands of one call, which directives take in turn or by `[n]`. */
interface Operands {
  readonly values: readonly GoValue[];
  next: number;
  isReordered: boolean;
  isBadIndex: boolean;
}

export function sprintf(format: string, values: readonly GoValue[]): string {
  const operands: Operands = { values, next: 0, isReordered: false, isBadIndex: false };
  let [written, done] = ["", 0];
  for (const { 0: directive, index, groups = {} } of format.matchAll(DIRECTIVE)) {
    written += format.slice(done, index) + formatDirective(groups, operands);
    done = index + directive.length;
    checkSize(written.length);
  }
  const extra = operands.isReordered ? [] : values.slice(operands.next);
  const listed = extra.map((value) =>
    isNothing(value) ? "<nil>" : `${goTypeOf(value)}=${showValue(value)}`,
  );
  return written + format.slice(done) + (extra.length > 0 ? `%!(EXTRA ${listed.join(", ")})` : "");
}

function formatDirective(parts: Partial<Record<string, string>>, operands: Operands): string {
  operands.isBadIndex = false;
  const width = amount(parts.widthIndex, parts.width, operands);
  if (parts.widthIndex && parts.dot && parts.width !== "*") operands.isBadIndex = true;
  const precision = parts.dot ? (amount(parts.precisionIndex, parts.precision, operands) ?? 0) : undefined;
  jump(parts.index, operands);
  const isBadPrecision = precision !== undefined && !(precision >= 0);
  const marks = (Number.isNaN(width) ? "%!(BADWIDTH)" : "") + (isBadPrecision ? "%!(BADPREC)" : "");
  const verb = verbOf(parts, width, isBadPrecision ? undefined : precision);
  return marks + applyVerb(verb, operands);
}

function verbOf(parts: Partial<Record<string, string>>, width = 0, precision?: number): GoVerb {
  const [letter = ""] = charactersOf(parts.letter ?? "");
  const flags = (parts.flags ?? "") + (width < 0 ? "-" : "");
  const verb = { letter, flags, width: Math.abs(width), precision };
  // With `%v`, these two flags choose a notation instead.
  return letter === "v"
    ? { ...verb, flags: flags.replace(/[+#]/g, ""), isGoSyntax: flags.includes("#") }
    : verb;
}

function applyVerb(verb: GoVerb, operands: Operands): string {
  if (verb.letter === "") return "%!(NOVERB)";
  if (verb.letter === "%") return "%";
  if (operands.isBadIndex) return `%!${verb.letter}(BADINDEX)`;
  if (operands.next >= operands.values.length) return `%!${verb.letter}(MISSING)`;
  return formatValue(operands.values[operands.next++], verb);
}

function jump(index: string | undefined, operands: Operands): void {
  if (index === undefined) return;
  const position = /^\[\d+\]$/.test(index) ? Number(index.slice(1, -1)) : 0;
  operands.isReordered = true;
  if (position >= 1 && position <= operands.values.length) operands.next = position - 1;
  else operands.isBadIndex = true;
}

/** A width or a precision. NaN stands for a bad one. */
function amount(
  index: string | undefined,
  written: string | undefined,
  operands: Operands,
): number | undefined {
  jump(index, operands);
  if (written === undefined) return undefined;
  if (written !== "*" && index) operands.isBadIndex = true;
  const value = written === "*" ? integerOf(operands.values[operands.next++]) : BigInt(written.slice(0, 20));
  return value === undefined || value > WIDEST || value < -WIDEST ? NaN : Number(value);
}
