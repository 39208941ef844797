import type { GoFunction } from "../values/value.ts";
import { ADDRESS_FUNCTIONS } from "./addresses.ts";
import { BUILTINS } from "./builtins.ts";
import { GO_CONVERSION_FUNCTIONS } from "./conversions.ts";
import { DICT_FUNCTIONS } from "./dicts.ts";
import { GO_ENCODING_FUNCTIONS } from "./encodings.ts";
import { KEY_FUNCTIONS } from "./keys.ts";
import { GO_LIST_FUNCTIONS } from "./lists.ts";
import { GO_NUMBER_FUNCTIONS } from "./numbers.ts";
import { GO_PATTERN_FUNCTIONS } from "./patterns.ts";
import { RANDOM_FUNCTIONS } from "./random.ts";
import { GO_STRING_FUNCTIONS } from "./strings.ts";
import { GO_TIME_FUNCTIONS } from "./times.ts";
import { VERSION_FUNCTIONS } from "./versions.ts";
import { WORD_FUNCTIONS } from "./words.ts";

/** Those of Go and Sprig, with toYaml and fromYaml. A host adds its own. */
export const GO_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map(
  Object.entries({
    ...ADDRESS_FUNCTIONS,
    ...BUILTINS,
    ...GO_CONVERSION_FUNCTIONS,
    ...DICT_FUNCTIONS,
    ...GO_ENCODING_FUNCTIONS,
    ...KEY_FUNCTIONS,
    ...GO_LIST_FUNCTIONS,
    ...GO_NUMBER_FUNCTIONS,
    ...GO_PATTERN_FUNCTIONS,
    ...RANDOM_FUNCTIONS,
    ...GO_STRING_FUNCTIONS,
    ...GO_TIME_FUNCTIONS,
    ...VERSION_FUNCTIONS,
    ...WORD_FUNCTIONS,
  }),
);
