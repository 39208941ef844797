import type { HclFunction } from "../evaluate/scope.ts";

/** The built-in functions, for `createSession`. `try` and `can` belong to the evaluator. */
export const FUNCTIONS: ReadonlyMap<string, HclFunction> = new Map();
