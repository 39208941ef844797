// Defaults, types, and conversions to and from JSON and YAML.
import { fileSource } from "../../../core/text-source.ts";
import { readYaml } from "../../../core/yaml/read.ts";
import { goError } from "../failure.ts";
import { spendSteps } from "../run.ts";
import { bytesOf, textOfBytes } from "../values/bytes.ts";
import { atoi, castToFloat, toInteger } from "../values/cast.ts";
import { fromGoValue, toGoValue } from "../values/data.ts";
import { showValue } from "../values/format.ts";
import { fromJson, toJson, type JsonStyle } from "../values/json.ts";
import { formatFloat } from "../values/numbers.ts";
import {
  deepEqual,
  Dict,
  goTypeOf,
  int64,
  isNothing,
  isTrue,
  kindOf,
  Slice,
  type GoFunction,
  type GoFunctions,
  type GoValue,
} from "../values/value.ts";
import { dumpYaml } from "../values/yaml.ts";
import { goFunction, variadic, withMust } from "./define.ts";

function jsonWriter(style: JsonStyle, isStrict: boolean): GoFunction {
  return goFunction(["data"], ([value]) => {
    const written = toJson(value, style);
    if (written === undefined && isStrict)
      throw goError("JSON has no NaN and no infinity", "check the arithmetic");
    return written ?? "";
  });
}

function jsonReader(isStrict: boolean): GoFunction {
  return goFunction(["string"], ([text], run) => {
    spendSteps(run, text.length / 8);
    const value = fromJson(text);
    if (value === undefined && isStrict)
      throw goError("the text is not JSON", "use fromJson to get no value instead");
    return value;
  });
}

function yamlFloat(value: number): string {
  return formatFloat(value)
    .replace(/\+?Inf/, ".inf")
    .replace("NaN", ".nan");
}

const toYaml = goFunction(["data"], ([value]) =>
  bytesOf(dumpYaml(fromGoValue(value), yamlFloat).text.replace(/\n$/, "")),
);

const fromYaml = goFunction(["string"], ([text], run) => {
  spendSteps(run, text.length / 4);
  const { documents, findings } = readYaml(fileSource("", textOfBytes(text)), "kustomize");
  if (findings.length > 0) throw goError("the text is not valid YAML", "check the value that is passed");
  return toGoValue(documents[0]?.object ?? null, (whole) => whole);
});

function deepCopy(value: GoValue): GoValue {
  if (value instanceof Slice && !value.isNil) return new Slice(value.items.map(deepCopy), value.element);
  if (!(value instanceof Dict) || value.isNil) return value;
  return new Dict(
    value.sorted().map(([key, item]) => [key, deepCopy(item)]),
    value.element,
  );
}

const JSON_FUNCTIONS: GoFunctions = {
  fromJson: jsonReader(false),
  mustFromJson: jsonReader(true),
  toJson: jsonWriter({}, false),
  mustToJson: jsonWriter({}, true),
  ...withMust({ toRawJson: jsonWriter({ isRaw: true }, true) }),
};

export const GO_CONVERSION_FUNCTIONS: GoFunctions = {
  ...JSON_FUNCTIONS,
  toPrettyJson: jsonWriter({ isPretty: true }, false),
  mustToPrettyJson: jsonWriter({ isPretty: true }, true),
  toYaml,
  fromYaml,

  toString: goFunction(["data"], ([value]) => showValue(value)),
  atoi: goFunction(["string"], ([text]) => atoi(text)),
  int: goFunction(["any"], ([value]) => toInteger(value)),
  int64: goFunction(["any"], ([value]) => int64(toInteger(value))),
  float64: goFunction(["any"], ([value]) => castToFloat(value)),
  toDecimal: goFunction(["data"], ([value]) =>
    int64(/^[-+]?[0-7]+$/.test(showValue(value)) ? toInteger(showValue(value).replace(/\d/, "0$&")) : 0n),
  ),

  default: variadic(["any"], "any", ([fallback, value]) => (isTrue(value) ? value : fallback)),
  empty: goFunction(["any"], ([value]) => !isTrue(value)),
  coalesce: variadic([], "any", (values) => values.find(isTrue)),
  all: variadic([], "any", (values) => values.every(isTrue)),
  any: variadic([], "any", (values) => values.some(isTrue)),
  ternary: goFunction(["any", "any", "bool"], ([yes, no, condition]) => (condition ? yes : no)),
  fail: goFunction(["string"], () => {
    throw goError(
      "the template stops here on purpose",
      "see its message, and the condition that leads to it",
    );
  }),

  typeOf: goFunction(["any"], ([value]) => goTypeOf(value)),
  typeIs: goFunction(["string", "any"], ([type, value]) => goTypeOf(value) === type),
  typeIsLike: goFunction(["string", "any"], ([type, value]) => [type, `*${type}`].includes(goTypeOf(value))),
  kindOf: goFunction(["any"], ([value]) => kindOf(value)),
  kindIs: goFunction(["string", "any"], ([kind, value]) => kindOf(value) === kind),
  deepEqual: goFunction(["data", "data"], ([a, b]) => deepEqual(a, b)),
  ...withMust({
    deepCopy: goFunction(["data"], ([value]) => {
      if (isNothing(value)) throw goError("there is no value to copy", "give it a default");
      return deepCopy(value);
    }),
  }),
};
