// Seeded templates for comparing the engine with Go's.
import fc from "fast-check";
import { GO_FUNCTIONS } from "../../src/languages/go-template/functions/index.ts";

const one = (words: string, separator = " ") => fc.constantFrom(...words.split(separator));
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((all) => all.join(""));
const many = (part, most: number, separator = "") =>
  fc.array(part, { maxLength: most }).map((all) => all.join(separator));
const quoted = (text): fc.Arbitrary<string> => text.map(JSON.stringify);

const string = quoted(
  fc.oneof(
    many(one("a|b|Foo|HTTP|bar| |  |_|-|.|/|,|1|42|é|É|世|\n|\t|<|&|'|\"|=|%|x", "|"), 9),
    one(
      '|0|010|0x1f|1.0|1.5|-3|1e3|1_000|true|aGk=|aGk|a===|NBUQ====|NBUQ|[1,2.5]|{"a":null}|1h30m|../a//b/|a',
      "|",
    ),
  ),
);
const int = fc.oneof(fc.integer({ min: -2, max: 9 }).map(String), one("0 1 2 3 12 0x10 'a'"));
const float = fc.oneof(
  one("0.5 1.5 2.5 -0.5 0.1 0.125 1.0 1e6 123456.789 1e21 1e-7 0.0 99.995"),
  fc.double({ min: -1e7, max: 1e7, noNaN: true }).map((value) => value.toExponential()),
);
const bool = one("true false");

const { any, list, map } = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 2, depthIdentifier: "value" },
    string,
    int,
    float,
    bool,
    fc.constant("nil"),
    joined("(int64 ", int, ")"),
    tie("list"),
    tie("map"),
  ),
  list: fc.oneof(
    joined("(list ", many(tie("any"), 4, " "), ")"),
    one('(splitList "," "b,a,b")|(until 3)|(rest list)', "|"),
  ),
  map: joined("(dict ", many(joined(one('"a" "b" "c"'), " ", tie("any")), 3, " "), ")"),
}));
const ARGUMENTS = { string, int, float, bool, map, list, any, data: any };

/** Helm has these differently or not at all, or their results vary, or they have a generator of their own. */
const NOT_COMPARED =
  /^(base64|toJson|fromJson|.*Yaml|rand|uuid|shuffle|now|ago|gen|build|bcrypt|htpasswd|.*AES|derive|keys|values)/;

function callOf([name, { parameters, rest }]) {
  const written = parameters.map((type) => joined(" ", ARGUMENTS[type]));
  return joined(
    `{{ $r := ${name}`,
    ...written,
    rest ? many(joined(" ", ARGUMENTS[rest]), 3) : "",
    ' }}{{ printf "%T %v" $r $r }} {{ mustToJson $r }}',
  );
}

const verb = joined(
  "%",
  many(one("+|-|#| |0", "|"), 2),
  one("||||1|6|12|*|[1]|[2]", "|"),
  one("||||.0|.1|.3|.|.*", "|"),
  one("v v s d q x X f e g G t T c U o b % z"),
);

const version = joined(
  one("|v", "|"),
  one("0 1 2"),
  one("|.0|.2|.0.0|.0.3|.2.3|.2.4|.3.0", "|"),
  one("||||-0|-rc.1|-rc.10|-beta|+b5", "|"),
);
const bound = joined(
  one("|=|!=|>|<|>=|<=|~|^|~>|>= ", "|"),
  fc.oneof(version, one("* 1.x 1.2.x 0.x 0.0.x x")),
);
const range = fc.oneof(bound, joined(bound, one(", ; ; || ;,", ";"), bound), joined(version, " - ", version));

const layout = many(
  one(
    "2006|06|01|1|Jan|January|02|2|_2|002|Mon|Monday|15|03|3|PM|04|05|5|.000|.999|Z07:00|-0700|-07|T|-|:| |/",
    "|",
  ),
  8,
);
const seconds = fc.integer({ min: 0, max: 4e9 });
const regex = quoted(many(one("a b . \\d \\w+ (a|b) (?P<n>o+) [^a] x* ^ $ \\b \\s* (?i)f é"), 3));
const url = joined(
  one("|http://|HTTPS://|//|mailto:|file:///|a:/", "|"),
  one("||me@|me:p%40s@", "|"),
  one("|example.com|example.com:8443|[::1]:80|a b", "|"),
  one("|/|/a%20b|/é/c|/%zz", "|"),
  one("|?|?a=1&b", "|"),
  one("|#top|#a%20b", "|"),
);

const value = fc.oneof(any, one("$x . $"));
const { body } = fc.letrec((tie) => ({
  body: many(fc.oneof({ maxDepth: 3, depthIdentifier: "body" }, tie("leaf"), tie("leaf"), tie("block")), 3),
  leaf: fc.oneof(
    one("a| b |\n|{{- /* c */ -}}|{{ $x }}|{{- . }}|{{ $x -}}", "|"),
    joined("{{ $x ", one(":= ="), " ", value, " | print }}"),
    joined("{{ ", one("and or print"), " ", value, " ", value, " }}"),
  ),
  block: fc.oneof(
    joined(
      "{{ ",
      one("if|with|with $x :=|if not", "|"),
      " ",
      value,
      " }}",
      tie("body"),
      one("{{ else }}|{{ else -}} |", "|"),
      tie("body"),
      "{{ end }}",
    ),
    joined(
      "{{ range ",
      one("|$x :=|$i, $x :=|$x =", "|"),
      " ",
      fc.oneof(list, map),
      " }}",
      tie("body"),
      one("||{{ if $x }}{{ break }}{{ end }}|{{ continue }}", "|"),
      "z{{ else }}",
      tie("body"),
      "{{ end }}",
    ),
  ),
}));

export const GENERATORS = {
  functions: fc.oneof(...[...GO_FUNCTIONS].filter(([name]) => !NOT_COMPARED.test(name)).map(callOf)),
  printf: joined('{{ printf "', verb, many(verb, 1), '" ', any, " ", many(any, 2, " "), " }}"),
  control: joined("{{ $x := 1 }}", body),
  cases: joined(
    "{{ ",
    one("snakecase kebabcase camelcase title untitle swapcase initials nospace"),
    " ",
    string,
    " }}",
  ),
  merges: joined("{{ ", one("merge mergeOverwrite"), " ", map, " ", map, " ", map, " | mustToJson }}"),
  versions: joined("{{ semverCompare ", quoted(range), " ", quoted(version), " }}"),
  times: fc
    .tuple(quoted(layout), seconds, one('"UTC" "Asia/Kolkata" "America/New_York" "Nowhere"'))
    .map(
      ([shape, time, zone]) =>
        `{{ $t := dateInZone ${shape} ${time} ${zone} }}{{ $t }} {{ toDate ${shape} $t | unixEpoch }}`,
    ),
  patterns: fc.oneof(
    joined(
      "{{ ",
      one("regexFindAll regexSplit"),
      " ",
      regex,
      " ",
      string,
      " ",
      one("-1 0 1 2"),
      " | mustToJson }}",
    ),
    joined(
      "{{ regexReplaceAll ",
      regex,
      " ",
      string,
      " ",
      one('"" "-" "$1" "${1}x" "$1x" "$n$$" "$0$"'),
      " }}",
    ),
  ),
  urls: joined("{{ $u := urlParse ", quoted(url), " }}{{ mustToJson $u }} {{ urlJoin $u }}"),
};

const PIECES =
  "{{§}}§{{§}}§{{- § -}}§ § § §\n§if§else§end§range§with§define§template§block§break§continue§nil§true§.§.a§$§$x§:=§=§,§|§(§)§\"a\"§\"§`§'§'a'§\\§/*§*/§1§-1§1.5§0x§1e§1i§-§print§len§not§é";

/** Mostly broken templates, made of the language's own pieces. */
export const SOUP = many(
  fc.oneof(
    one(PIECES, "§"),
    joined("{{", many(one(PIECES, "§"), 4, " "), "}}"),
    joined("{{", many(one(PIECES, "§"), 4), "}}"),
    one("{{end}}|{{if 1}}|{{else}}|{{range 2}}|{{$x := 1}}", "|"),
  ),
  5,
);
