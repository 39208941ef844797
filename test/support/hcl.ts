import type { Files } from "../../src/core/files.ts";
import { fileSource } from "../../src/core/text-source.ts";
import { evaluate } from "../../src/languages/hcl/evaluate/evaluate.ts";
import { closedScope, createSession, type Namespace } from "../../src/languages/hcl/evaluate/scope.ts";
import { FUNCTIONS } from "../../src/languages/hcl/functions/index.ts";
import { parseExpression } from "../../src/languages/hcl/syntax/parse.ts";
import { findingOf } from "../../src/languages/hcl/values/errors.ts";
import type { HclValue } from "../../src/languages/hcl/values/value.ts";

interface Options {
  names?: Record<string, HclValue | Namespace>;
  files?: Files;
}

/** Evaluates an expression as if it were the whole of main.tf. */
export function hcl(text: string, { names = {}, files }: Options = {}) {
  const session = createSession({ functions: FUNCTIONS, files, directory: files?.root });
  return evaluate(
    parseExpression(fileSource("main.tf", text)),
    closedScope(session, new Map(Object.entries(names))),
  );
}

/** The finding that an expression gives. */
export function hclFailure(text: string, options?: Options) {
  try {
    hcl(text, options);
  } catch (error) {
    return findingOf(error, () => ({ file: "nowhere", line: 0, column: 0 }));
  }
  throw new Error(`${text} did not fail`);
}
