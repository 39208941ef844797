import type { GoFunction } from "../values/value.ts";
import { ADDRESS_FUNCTIONS } from "./addresses.ts";
import { BUILTINS } from "./builtins.ts";
import { CONVERSION_FUNCTIONS } from "./conversions.ts";
import { DICT_FUNCTIONS } from "./dicts.ts";
import { ENCODING_FUNCTIONS } from "./encodings.ts";
import { KEY_FUNCTIONS } from "./keys.ts";
import { LIST_FUNCTIONS } from "./lists.ts";
import { NUMBER_FUNCTIONS } from "./numbers.ts";
import { PATTERN_FUNCTIONS } from "./patterns.ts";
import { RANDOM_FUNCTIONS } from "./random.ts";
import { STRING_FUNCTIONS } from "./strings.ts";
import { TIME_FUNCTIONS } from "./times.ts";
import { VERSION_FUNCTIONS } from "./versions.ts";
import { WORD_FUNCTIONS } from "./words.ts";

/** Those of Go and Sprig, with toYaml and fromYaml. A host adds its own. */
export const FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map(
  Object.entries({
    ...ADDRESS_FUNCTIONS,
    ...BUILTINS,
    ...CONVERSION_FUNCTIONS,
    ...DICT_FUNCTIONS,
    ...ENCODING_FUNCTIONS,
    ...KEY_FUNCTIONS,
    ...LIST_FUNCTIONS,
    ...NUMBER_FUNCTIONS,
    ...PATTERN_FUNCTIONS,
    ...RANDOM_FUNCTIONS,
    ...STRING_FUNCTIONS,
    ...TIME_FUNCTIONS,
    ...VERSION_FUNCTIONS,
    ...WORD_FUNCTIONS,
  }),
);
