import { join } from "node:path";
import { fileProblem, type Files } from "../../../core/files.ts";
import { errorAt, type Finding } from "../../../core/finding.ts";
import { startOf } from "../../../core/origin.ts";
import type { Expression } from "../../../languages/hcl/syntax/ast.ts";
import { parseJson } from "../../../languages/hcl/syntax/json.ts";
import { parseFile } from "../../../languages/hcl/syntax/parse.ts";
import { findingOf, HclError } from "../../../languages/hcl/values/errors.ts";
import type { Span } from "../../../languages/hcl/values/place.ts";
import { mistake } from "./mistakes.ts";

/** What the caller gives a root module. */
export interface Settings {
  /** `--var` and `--var-file` in the order given, with absolute paths. */
  readonly variables: readonly (
    | { readonly name: string; readonly value: string }
    | { readonly file: string }
  )[];
  /** HCL expressions, by name. */
  readonly locals: ReadonlyMap<string, string>;
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** A value for a variable. What text means depends on the variable's type. */
export type Input = { readonly from: "--var" | "TF_VAR"; readonly text: string } | FileInput;

interface FileInput {
  readonly from: "file";
  readonly expression: Expression;
  readonly at: Span;
}

export interface Inputs {
  /** The strongest value given for each name. */
  readonly variables: ReadonlyMap<string, Input>;
  readonly locals: ReadonlyMap<string, string>;
  readonly workspace: string;
}

/** Applies Terraform's precedence. A later value replaces an earlier one, and never merges with it. */
export function gatherInputs(
  directory: string,
  settings: Settings,
  files: Files,
  findings: Finding[],
): Inputs {
  const variables = new Map<string, Input>();
  for (const [name, text] of Object.entries(settings.env)) {
    if (name.startsWith("TF_VAR_") && text !== undefined)
      variables.set(name.slice(7), { from: "TF_VAR", text });
  }
  const names = files.list(directory);
  const automatic = [
    ...["terraform.tfvars", "terraform.tfvars.json"].filter((name) => names.includes(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)),
  ];
  for (const given of [
    ...automatic.map((name) => ({ file: join(directory, name) })),
    ...settings.variables,
  ]) {
    if ("name" in given) variables.set(given.name, { from: "--var", text: given.value });
    else
      for (const [name, input] of readVariableFile(given.file, files, findings)) variables.set(name, input);
  }
  return { variables, locals: settings.locals, workspace: settings.env.TF_WORKSPACE || "default" };
}

/** The unevaluated values of a `.tfvars` or `.tfvars.json` file. Its mistakes go to `findings`. */
export function readVariableFile(path: string, files: Files, findings: Finding[]): [string, FileInput][] {
  const start = startOf(files.display(path));
  try {
    const source = files.read(path);
    if (path.endsWith(".json")) return jsonVariables(parseJson(source));
    const { body, findings: mistakes } = parseFile(source);
    findings.push(...mistakes);
    const [block] = body.blocks;
    if (block)
      throw mistake(
        "invalid-block",
        "a variable file cannot hold blocks",
        `write ${block.type} = …, with an equals sign`,
        block,
      );
    return [...body.attributes].map(([name, at]) => [name, { from: "file", expression: at.expression, at }]);
  } catch (error) {
    findings.push(
      error instanceof HclError ? findingOf(error, () => start) : errorAt(start, fileProblem(error)),
    );
    return [];
  }
}

function jsonVariables(json: Expression): [string, FileInput][] {
  if (json.kind !== "object")
    throw mistake(
      "invalid-block",
      "a variable file must hold one JSON object",
      'write {"NAME": VALUE}',
      json,
    );
  return json.items.flatMap(({ key, value }): [string, FileInput][] =>
    key.kind === "literal" && key.value.kind === "string" && key.value.value !== "//"
      ? [[key.value.value, { from: "file", expression: value, at: key }]]
      : [],
  );
}
