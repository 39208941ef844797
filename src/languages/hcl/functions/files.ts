import { posix, relative, resolve, sep } from "node:path";
import { toBase64 } from "../../../core/encodings.ts";
import { fileProblem, type Files } from "../../../core/files.ts";
import { LIMITS } from "../../../core/limits.ts";
import { didYouMean } from "../../../core/suggest.ts";
import { fileSource, type TextSource } from "../../../core/text-source.ts";
import { evaluate } from "../evaluate/evaluate.ts";
import { closedScope, spend, type CallContext, type HclFunction } from "../evaluate/scope.ts";
import { parseTemplate } from "../syntax/parse.ts";
import { referencesOf } from "../syntax/references.ts";
import { HclError, invalid, pastLimit, quoted, withheld } from "../values/errors.ts";
import { setValue } from "../values/sets.ts";
import { TextBuilder, textSourceOf } from "../values/text.ts";
import { BOOL, setType, STRING } from "../values/types.ts";
import {
  boolValue,
  markedIf,
  stringValue,
  unknownValue,
  type HclValue,
  type Mapping,
} from "../values/value.ts";
import { hclFunction, mapping, string, text, type FunctionTable } from "./define.ts";
import { digest, DIGESTS, utf8TextOf } from "./encodings.ts";
import { filesetGlob } from "./glob.ts";

const STEPS_PER_READ = 100;

function inHome(path: string): boolean {
  return /^~($|[/\\])/.test(path);
}

function unknowable({ name, at }: CallContext, reason: string): HclValue {
  return unknownValue({ address: `${name}()`, reason }, undefined, at);
}

/**
 * Runs with a path resolved against the root module. A file that cannot be looked at may well exist for
 * OpenTofu, so that is never an error which `try` could turn into its fallback.
 */
function withPath(
  written: string,
  context: CallContext,
  use: (files: Files, path: string) => HclValue,
): HclValue {
  const { files, directory } = context.session;
  if (!files || directory === undefined) return unknowable(context, "has no folder to read from");
  if (inHome(written)) return unknowable(context, "reads from the home folder of whoever runs OpenTofu");
  if (written.includes("\0")) throw invalid("a path cannot hold a NUL character", "remove it");
  spend(context.session, STEPS_PER_READ);
  try {
    return use(files, resolve(directory, written));
  } catch (error) {
    throw new HclError(fileProblem(error), undefined, true);
  }
}

function withBytes(
  written: string,
  context: CallContext,
  use: (bytes: Uint8Array, file: string) => HclValue,
): HclValue {
  return withPath(written, context, (files, path) => {
    if (files.kind(path) !== "file") {
      const problem = {
        rule: "terraform/missing-file",
        message: `there is no file at ${quoted(written)}`,
        hint: "paths are relative to the root module: start with ${path.module}/ for a file beside this one",
      };
      throw new HclError(problem);
    }
    const bytes = files.readBytes(path);
    spend(context.session, bytes.length / 64);
    const file = files.display(path);
    const isSecret = context.session.watch?.secretFiles.has(file);
    try {
      return markedIf(isSecret, use(bytes, file));
    } catch (error) {
      throw isSecret ? withheld(error, `${context.name}()`) : error;
    }
  });
}

function fromFile(use: (bytes: Uint8Array, file: string) => HclValue): HclFunction {
  return hclFunction({ takes: [string], gives: STRING }, ([path], context) => withBytes(path, context, use));
}

function fileText(bytes: Uint8Array, file: string): HclValue {
  const source = fileSource(file, utf8TextOf(bytes));
  const builder = new TextBuilder();
  builder.copy(source.text, source.positionAt, 0);
  return builder.finish({ source, start: 0 });
}

function render(source: TextSource, variables: Mapping, { session, name }: CallContext): HclValue {
  if (session.templateDepth >= LIMITS.hclTemplateDepth) {
    throw pastLimit(
      `templates include one another past the limit of ${LIMITS.hclTemplateDepth} levels`,
      "look for a template that renders itself",
    );
  }
  if (![...variables.entries.keys()].every((key) => /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u.test(key))) {
    throw invalid(
      `a variable given to ${name}() has no valid name`,
      "start with a letter, and use letters, digits, _ and -",
    );
  }
  spend(session, source.text.length / 16);
  const template = parseTemplate(source);
  const missing = referencesOf(template).find(({ names: [root = ""] }) => !variables.entries.has(root));
  if (missing) {
    const [root = ""] = missing.names;
    const otherwise = "add it to the second argument, or write $${ for the plain characters";
    throw invalid(
      `${name}() is not given "${root}", which the template uses`,
      didYouMean(root, variables.entries.keys(), otherwise),
      missing,
    );
  }
  session.templateDepth++;
  try {
    return evaluate(template, closedScope(session, variables.entries));
  } finally {
    session.templateDepth--;
  }
}

function pathFunction(change: (path: string) => string): HclFunction {
  return hclFunction({ takes: [string], gives: STRING }, ([path]) => stringValue(change(path)));
}

function slashed(path: string): string {
  return path.replaceAll(sep, "/");
}

export const FILE_FUNCTIONS: FunctionTable = {
  ...Object.fromEntries(
    DIGESTS.map((name) => [`file${name}`, fromFile((bytes) => stringValue(digest(name, bytes)))]),
  ),
  file: fromFile(fileText),
  filebase64: fromFile((bytes) => stringValue(toBase64(bytes))),
  fileexists: hclFunction({ takes: [string], gives: BOOL }, ([written], context) =>
    withPath(written, context, (files, path) => {
      if (files.kind(path) !== "directory") return boolValue(files.kind(path) === "file");
      throw invalid(`${quoted(written)} is a folder, not a file`, "name a file, or use fileset()");
    }),
  ),
  fileset: hclFunction({ takes: [string, string], gives: setType(STRING) }, ([written, pattern], context) =>
    withPath(written, context, (files, folder) => {
      const found = filesetGlob(files, folder, pattern, context.session);
      return setValue(
        found.map((path) => stringValue(slashed(relative(folder, path)), context.at)),
        STRING,
      );
    }),
  ),
  templatefile: hclFunction({ takes: [string, mapping], partial: true }, ([path, variables], context) =>
    withBytes(path, context, (bytes, file) =>
      render(fileSource(file, utf8TextOf(bytes).replace(/^\ufeff/, "")), variables, context),
    ),
  ),
  templatestring: hclFunction({ takes: [text, mapping], partial: true }, ([template, variables], context) =>
    render(textSourceOf(template, context.at), variables, context),
  ),
  basename: pathFunction((path) => posix.basename(path) || (path === "" ? "." : "/")),
  dirname: pathFunction((path) =>
    posix.normalize(path.slice(0, path.lastIndexOf("/") + 1)).replace(/(?<=.)\/$/, ""),
  ),
  abspath: hclFunction({ takes: [string], gives: STRING }, ([path], context) => {
    const { directory } = context.session;
    return directory === undefined
      ? unknowable(context, "has no folder to start from")
      : stringValue(slashed(resolve(directory, path)));
  }),
  pathexpand: hclFunction({ takes: [text], gives: STRING }, ([path], context) =>
    inHome(path.value) ? unknowable(context, "depends on who runs OpenTofu") : path,
  ),
};
