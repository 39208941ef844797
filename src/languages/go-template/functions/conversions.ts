// Defaults, types, and conversions to and from JSON and YAML.
import { fileSource } from "../../../core/text-source.ts";
import { readYaml } from "../../../core/yaml/read.ts";
import { invalid } from "../failure.ts";
import { spend } from "../run.ts";
import { bytesOf, textOf } from "../values/bytes.ts";
import { atoi, toFloat, toInteger } from "../values/cast.ts";
import { fromData, toData } from "../values/data.ts";
import { show } from "../values/format.ts";
import { fromJson, toJson, type JsonStyle } from "../values/json.ts";
import { formatFloat } from "../values/numbers.ts";
import {
  deepEqual,
  Dict,
  int64,
  isNothing,
  isTrue,
  kindOf,
  Slice,
  typeOf,
  type GoValue,
} from "../values/value.ts";
import { dumpYaml } from "../values/yaml.ts";
import { define, variadic, withMust, type FunctionTable, type GoFunction } from "./define.ts";

function jsonWriter(style: JsonStyle, isStrict: boolean): GoFunction {
  return define(["data"], ([value]) => {
    const written = toJson(value, style);
    if (written === undefined && isStrict)
      throw invalid("JSON has no NaN and no infinity", "check the arithmetic");
    return written ?? "";
  });
}

function jsonReader(isStrict: boolean): GoFunction {
  return define(["string"], ([text], run) => {
    spend(run, text.length / 8);
    const value = fromJson(text);
    if (value === undefined && isStrict)
      throw invalid("the text is not JSON", "use fromJson to get no value instead");
    return value;
  });
}

function yamlFloat(value: number): string {
  return formatFloat(value)
    .replace(/\+?Inf/, ".inf")
    .replace("NaN", ".nan");
}

const toYaml = define(["data"], ([value]) =>
  bytesOf(dumpYaml(toData(value), yamlFloat).text.replace(/\n$/, "")),
);

const fromYaml = define(["string"], ([text], run) => {
  spend(run, text.length / 4);
  const { documents, findings } = readYaml(fileSource("", textOf(text)), "kustomize");
  if (findings.length > 0) throw invalid("the text is not valid YAML", "check the value that is passed");
  return fromData(documents[0]?.object ?? null, (whole) => whole);
});

function deepCopy(value: GoValue): GoValue {
  if (value instanceof Slice && !value.isNil) return new Slice(value.items.map(deepCopy), value.element);
  if (!(value instanceof Dict) || value.isNil) return value;
  return new Dict(
    value.sorted().map(([key, item]) => [key, deepCopy(item)]),
    value.element,
  );
}

const JSON_FUNCTIONS: FunctionTable = {
  fromJson: jsonReader(false),
  mustFromJson: jsonReader(true),
  toJson: jsonWriter({}, false),
  mustToJson: jsonWriter({}, true),
  ...withMust({ toRawJson: jsonWriter({ isRaw: true }, true) }),
};

export const CONVERSION_FUNCTIONS: FunctionTable = {
  ...JSON_FUNCTIONS,
  ...Object.fromEntries(
    Object.entries(JSON_FUNCTIONS).map(([name, same]) => [name.replace("Json", "JSON"), same]),
  ),
  toPrettyJson: jsonWriter({ isPretty: true }, false),
  mustToPrettyJson: jsonWriter({ isPretty: true }, true),
  toYaml,
  toYAML: toYaml,
  fromYaml,
  fromYAML: fromYaml,

  toString: define(["data"], ([value]) => show(value)),
  atoi: define(["string"], ([text]) => atoi(text)),
  int: define(["any"], ([value]) => toInteger(value)),
  toInt: define(["any"], ([value]) => toInteger(value)),
  int64: define(["any"], ([value]) => int64(toInteger(value))),
  float64: define(["any"], ([value]) => toFloat(value)),
  toDecimal: define(["data"], ([value]) =>
    int64(/^[-+]?[0-7]+$/.test(show(value)) ? toInteger(show(value).replace(/\d/, "0$&")) : 0n),
  ),
  toBool: define(["string"], ([text]) => ["1", "t", "T", "true", "True", "TRUE"].includes(text)),
  // Its work is done before the template runs, when the quotes around it are removed.
  toLiteral: define(["string"], ([text]) => {
    if (text.includes("\n"))
      throw invalid("the value has a line break", "pass one line, such as toRawJson gives");
    return text;
  }),

  default: variadic(["any"], "any", ([fallback, value]) => (isTrue(value) ? value : fallback)),
  empty: define(["any"], ([value]) => !isTrue(value)),
  coalesce: variadic([], "any", (values) => values.find(isTrue)),
  all: variadic([], "any", (values) => values.every(isTrue)),
  any: variadic([], "any", (values) => values.some(isTrue)),
  ternary: define(["any", "any", "bool"], ([yes, no, condition]) => (condition ? yes : no)),
  fail: define(["string"], () => {
    throw invalid(
      "the template stops here on purpose",
      "see its message, and the condition that leads to it",
    );
  }),

  typeOf: define(["any"], ([value]) => typeOf(value)),
  typeIs: define(["string", "any"], ([type, value]) => typeOf(value) === type),
  typeIsLike: define(["string", "any"], ([type, value]) => [type, `*${type}`].includes(typeOf(value))),
  kindOf: define(["any"], ([value]) => kindOf(value)),
  kindIs: define(["string", "any"], ([kind, value]) => kindOf(value) === kind),
  deepEqual: define(["data", "data"], ([a, b]) => deepEqual(a, b)),
  ...withMust({
    deepCopy: define(["data"], ([value]) => {
      if (isNothing(value)) throw invalid("there is no value to copy", "give it a default");
      return deepCopy(value);
    }),
  }),
};
