// Generators of HCL expressions that parse, though many fail to evaluate.
import fc from "fast-check";

type Text = fc.Arbitrary<string>;

const words = (all: string): Text => fc.constantFrom(...all.split(" "));
const quote = (text: string) => JSON.stringify(text).replace(/([$%])\{/g, "$1 {");
const quoted = (...all: string[]): Text => fc.constantFrom(...all.map(quote));
const run = (piece: Text, maxLength: number, separator = ""): Text =>
  fc.array(piece, { maxLength, size: "max" }).map((pieces) => pieces.join(separator));
const pieces = (maxLength: number, ...all: string[]) => run(fc.constantFrom(...all), maxLength).map(quote);

function t(literals: TemplateStringsArray, ...holes: Text[]): Text {
  return fc.tuple(...holes).map((filled) => literals.map((text, i) => text + (filled[i] ?? "")).join(""));
}

const calls = (names: string, ...args: Text[]) =>
  t`${words(names)}(${fc.tuple(...args).map((all) => all.join(", "))})`;

const integer = words("0 1 2 3 -1 -2 5 10");
const number = fc.oneof(
  integer,
  words("0.5 -1.25 2.5 0.125 255 1e6 123456789 9007199254740993 1e21 0.00001"),
);
const string = pieces(
  5,
  "a",
  "b",
  "B",
  " ",
  "-",
  "_",
  "/",
  ".",
  "1",
  "\n",
  "é",
  "ß",
  "😀",
  "e\u0301",
  "\r\n",
  "<",
);
const word = quoted("a", "b", "c", "", "1", "true");
const primitive = fc.oneof(word, word, integer, words("true false null"));
const tuple = (item: Text) => t`[${run(item, 3, ", ")}]`;
const object = (item: Text) => t`{${run(t`${words("a b c")} = ${item}`, 3, ", ")}}`;
const sequence = (item: Text) => t`${fc.constantFrom("", "", "tolist", "toset")}(${tuple(item)})`;
const mapping = (item: Text) => t`${fc.constantFrom("", "tomap")}(${object(item)})`;
const flatList = fc.oneof(sequence(word), sequence(integer), sequence(primitive));
const flatMap = fc.oneof(mapping(word), mapping(integer), mapping(primitive));
// Siblings are of one kind: OpenTofu is erratic where lists, sets and tuples mix inside a collection.
const list = fc.oneof(flatList, flatList, sequence(tuple(primitive)), sequence(object(primitive)));
const map = fc.oneof(flatMap, flatMap, mapping(tuple(primitive)), mapping(object(primitive)));
const value = fc.oneof(primitive, list, map);

const operand = fc.oneof(number, number, quoted("2", "x"), t`-${number}`);
const sum = t`${operand} ${words("+ - * / %")} ${operand} ${words("+ -")} ${operand}`;
const truth = fc.oneof(
  words('true false true false null "true" 1 [][0] !true'),
  t`${operand} ${words("< <= > >= == !=")} ${operand}`,
);

const literalText = run(
  fc.constantFrom("a", " ", "  ", "\t", "\n", "\n  ", "\n    ", "\r\n", "$${x}", "$ ", "% ", "%\n"),
  4,
);
const strip = fc.constantFrom("", "", "~");
const directive = (inside: string) => t`%{${strip} ${fc.constant(inside)} ${strip}}`;
const simple = run(fc.oneof(literalText, t`\${${strip} ${words('1 "x" true')} ${strip}}`), 3);
const template = run(
  fc.oneof(
    simple,
    t`${directive("if true")}${simple}${directive("else")}${simple}${directive("endif")}`,
    t`${directive("for v in [1, 2]")}${simple}${directive("endfor")}`,
  ),
  3,
);

const prose = pieces(
  14,
  "word",
  "a much longer run of words",
  " ",
  "  ",
  "\n",
  "\n\n",
  "\t",
  "é",
  "😀",
  '"',
  "#",
  ": ",
  "\u2028",
  "\u00a0",
  "\u0085",
);
const document = fc.oneof(
  prose,
  tuple(prose),
  object(fc.oneof(prose, value, tuple(object(prose)))),
  t`{(${prose}) = ${value}}`,
  value,
);
const scalar = words(
  "1 -1 +1 010 08 0x1F 0X1f -0x1 0o17 0b1 1_0 1e3 1.5 .5 1. +.5 1e y N yes On oN true TRUE ~ null Null 2024-03-01 2024-3-1 2024-03-01T01:02:03.5+02:00 12:30 a 'y' \"1\" [] {} inf = 99999999999999999999",
);
const verb =
  t`%${run(words("- + 0 #"), 2)}${fc.constantFrom("", "", "7")}${fc.constantFrom("", "", ".0", ".2")}${words("v s q d x X o b f e E g G t")}`.map(
    quote,
  );
const pattern = quoted(
  "a",
  "a*",
  "",
  "(a)(b)?",
  "(?P<x>[ab])",
  "(?P<x>a)(b)",
  "\\w+",
  "^.",
  ".$",
  "(?i)b",
  "\\b",
  "[[:space:]]",
  "\\pL",
  "(",
  "a|",
);
const range = quoted(
  "10.0.0.0/8",
  "10.1.2.3/24",
  "010.0.0.0/30",
  "128.0.0.0/1",
  "10.0.0.1/32",
  "fd00::/56",
  "2001:db8:0:1::/64",
  "10.0.0.0",
  "10.0.0.0/33",
);
const time = quoted(
  "2024-02-29T00:05:09Z",
  "1999-12-31T23:59:59.9-08:00",
  "2024-03-01T12:00:00+05:30",
  "2023-02-29T00:00:00Z",
  "2024-03-01",
);
const layout = pieces(
  3,
  ..."YYYY YY M MM MMM MMMM D DD EEE EEEE h hh H HH AA aa m mm s ss Z ZZZ ZZZZ ZZZZZ - : 'T' '' ' x".split(
    " ",
  ),
);

const conditional = (arm: Text) => t`${words("true false")} ? ${arm} : ${arm}`;

export const EXPRESSIONS: Record<string, Text> = {
  operators: fc.oneof(
    sum,
    t`${truth} ${words("&& ||")} ${truth} ${words("&& ||")} ${truth}`,
    t`${value} == ${value}`,
  ),
  conditionals: fc.oneof(
    ...[primitive, flatList, flatMap].map(conditional),
    // OpenTofu refuses some nested collections against an empty one that has no element type.
    ...[value, list, map].map((arm) => conditional(arm.filter((text) => !/^to\w+\(..\)$/.test(text)))),
  ),
  traversals: fc.oneof(
    t`(${value})${run(words('.a [0] ["a"] ["1"] [*] [*].a'), 2)}`,
    t`[for k, v in ${value} : [k, v] if v != ${primitive}]`,
    t`{for k, v in ${value} : v => k ${fc.constantFrom("", "...")}}`,
  ),
  templates: fc.oneof(
    t`<<${fc.constantFrom("", "-", "-")}EOT\n${fc.constantFrom("", "  ", "    ")}${template}\n  EOT\n`,
    template.map((text) => `"${text.replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`),
  ),
  conversions: fc.oneof(
    calls("tolist toset", list),
    calls("tomap", map),
    calls("tostring tonumber tobool", value),
    calls("coalesce", value, value),
    calls("coalesce", primitive, primitive),
  ),
  lists: fc.oneof(
    calls("alltrue anytrue compact distinct flatten length one reverse sort sum", list),
    calls("concat coalescelist setunion setintersection setsubtract setproduct zipmap", list, list),
    calls("contains index", list, primitive),
    calls("element chunklist", list, integer),
    calls("slice", list, integer, integer),
    calls("matchkeys", flatList, flatList, flatList),
  ),
  maps: fc.oneof(
    calls("keys values length transpose", map),
    calls("merge", map, fc.oneof(map, value)),
    calls("lookup", map, word, value),
  ),
  numbers: fc.oneof(
    calls("abs ceil floor signum", number),
    calls("min max range", integer, integer, integer),
    calls("pow", integer, words("0 1 2 3")),
    calls("parseint", pieces(3, "1", "0", "f", "Z", "-", "+"), words("2 10 16 36 62 63")),
  ),
  strings: fc.oneof(
    calls(
      "upper lower title strrev chomp trimspace length basename dirname urlencode base64encode md5 base64sha512",
      string,
    ),
    calls("trim trimprefix trimsuffix split startswith endswith strcontains", string, fc.oneof(word, string)),
    calls("substr", string, integer, integer),
    calls("indent", integer, string),
    calls("join", word, flatList),
    calls("replace", string, word, word),
  ),
  patterns: fc.oneof(
    calls("regex regexall", pattern, string),
    calls(
      "replace",
      string,
      pattern.map((source) => `"/${source.slice(1, -1)}/"`),
      quoted("-", "<$0>", "$1", "$x.", "$$", "$"),
    ),
  ),
  formats: fc.oneof(
    calls("format", verb, number),
    calls("format", verb, fc.oneof(string, value)),
    calls("formatlist", quoted("%v-%v", "%[2]s%%", "%s"), value, flatList),
  ),
  encodings: fc.oneof(
    calls("yamlencode yamlencode jsonencode", document),
    t`jsondecode(jsonencode(${value}))`,
    calls("yamldecode", fc.oneof(scalar, t`a: ${scalar}`, t`- !!str ${scalar}`).map(quote)),
    calls("csvdecode", pieces(7, "a", "b", ",", "\n", "\r\n", '"', '"x,y"', " ")),
    calls("base64decode urldecode", pieces(4, "aGk=", "YQ", "==", "\n", "%41", "+", "YWJj", "%")),
  ),
  "addresses and times": fc.oneof(
    calls("cidrhost", range, integer),
    calls("cidrsubnet cidrsubnets", range, words("0 1 2 8 30"), words("0 1 3 4 200")),
    calls("cidrnetmask", range),
    calls("cidrcontains", range, range),
    calls("formatdate", layout, time),
    calls("timeadd", time, quoted("1h", "-90m", "0.2s", "1d", "8760h")),
    calls("timecmp", time, time),
  ),
};
