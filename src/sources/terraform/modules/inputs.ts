import { join } from "node:path";
import type { Files } from "../../../core/files.ts";
import type { Finding } from "../../../core/finding.ts";
import { readVariableFile, type FileValue } from "../../../languages/hcl/variable-file.ts";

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

interface FileInput extends FileValue {
  readonly from: "file";
}

export interface Inputs {
  /** The strongest value given for each name. */
  readonly variables: ReadonlyMap<string, Input>;
  readonly locals: ReadonlyMap<string, string>;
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
      for (const [name, value] of readVariableFile(given.file, files, findings))
        variables.set(name, { from: "file", ...value });
  }
  return { variables, locals: settings.locals };
}
