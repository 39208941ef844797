import { fileProblem, readUtf8, type Files } from "../../core/files.ts";
import { errorAt, type Finding } from "../../core/finding.ts";
import { startOf } from "../../core/origin.ts";
import type { Expression } from "./syntax/ast.ts";
import { parseJsonSyntax } from "./syntax/json.ts";
import { parseFile } from "./syntax/parse.ts";
import { findingOf, HclError } from "./values/errors.ts";
import type { Span } from "./values/place.ts";

export interface FileValue {
  readonly expression: Expression;
  readonly at: Span;
}

/** The unevaluated values of a `.tfvars` or `.tfvars.json` file. Its mistakes go to `findings`. */
export function readVariableFile(path: string, files: Files, findings: Finding[]): [string, FileValue][] {
  const start = startOf(files.display(path));
  try {
    const source = readUtf8(path, files);
    if (path.endsWith(".json")) return jsonVariables(parseJsonSyntax(source));
    const { body, findings: mistakes } = parseFile(source);
    findings.push(...mistakes);
    const [block] = body.blocks;
    if (block)
      throw invalid(
        "a variable file cannot hold blocks",
        `write ${block.type} = …, with an equals sign`,
        block,
      );
    return [...body.attributes].map(([name, at]) => [name, { expression: at.expression, at }]);
  } catch (error) {
    findings.push(
      error instanceof HclError ? findingOf(error, () => start) : errorAt(start, fileProblem(error)),
    );
    return [];
  }
}

export function jsonVariables(json: Expression): [string, FileValue][] {
  if (json.kind !== "object")
    throw invalid("a variable file must hold one JSON object", 'write {"NAME": VALUE}', json);
  return json.items.flatMap(({ key, value }): [string, FileValue][] =>
    key.kind === "literal" && key.value.kind === "string" && key.value.value !== "//"
      ? [[key.value.value, { expression: value, at: key }]]
      : [],
  );
}

function invalid(message: string, hint: string, at: Span): HclError {
  return new HclError({ rule: "terraform/invalid-block", message, hint }, at, true);
}
