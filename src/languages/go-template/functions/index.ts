import { ADDRESS_FUNCTIONS } from "./addresses.ts";
import { BUILTINS } from "./builtins.ts";
import { CLUSTER_FUNCTIONS, SKIP_OBJECT } from "../../../apis/ocm/templates/cluster-functions.ts";
import { CONVERSION_FUNCTIONS } from "./conversions.ts";
import type { GoFunction } from "./define.ts";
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

export const FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map(
  Object.entries({
    ...ADDRESS_FUNCTIONS,
    ...BUILTINS,
    ...CLUSTER_FUNCTIONS,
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

/** On a cluster, an objectDefinition can also skip its object. */
export const DEFINITION_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map([
  ...FUNCTIONS,
  ["skipObject", SKIP_OBJECT],
]);
