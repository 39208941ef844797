import { BUILTINS } from "./builtins.ts";
import { CLUSTER_FUNCTIONS, SKIP_OBJECT } from "./cluster.ts";
import { CONVERSION_FUNCTIONS } from "./conversions.ts";
import type { GoFunction } from "./define.ts";
import { DICT_FUNCTIONS } from "./dicts.ts";
import { ENCODING_FUNCTIONS } from "./encodings.ts";
import { LIST_FUNCTIONS } from "./lists.ts";
import { NUMBER_FUNCTIONS } from "./numbers.ts";
import { STRING_FUNCTIONS } from "./strings.ts";

export const FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map(
  Object.entries({
    ...BUILTINS,
    ...CLUSTER_FUNCTIONS,
    ...CONVERSION_FUNCTIONS,
    ...DICT_FUNCTIONS,
    ...ENCODING_FUNCTIONS,
    ...LIST_FUNCTIONS,
    ...NUMBER_FUNCTIONS,
    ...STRING_FUNCTIONS,
  }),
);

/** On a cluster, an objectDefinition can also skip its object. */
export const DEFINITION_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map([
  ...FUNCTIONS,
  ["skipObject", SKIP_OBJECT],
]);
