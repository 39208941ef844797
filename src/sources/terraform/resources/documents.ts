// The data sources of the kubectl provider, which only read and split text.
import { basename, resolve } from "node:path";
import { fileProblem, readUtf8, type Files } from "../../../core/files.ts";
import { warningAt } from "../../../core/finding.ts";
import { identityOf } from "../../../core/identity.ts";
import { startOf, type Sourced } from "../../../core/origin.ts";
import { basisOf, joinedBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import { required } from "../../../languages/hcl/evaluate/operands.ts";
import { closedScope, spendOn, type Session } from "../../../languages/hcl/evaluate/scope.ts";
import { parseTemplate } from "../../../languages/hcl/syntax/parse.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import { positionOf } from "../../../languages/hcl/values/place.ts";
import { leadingSpace, sliceOf, withoutTrailingSpace } from "../../../languages/hcl/values/text.ts";
import { BOOL, listType, mapType, STRING } from "../../../languages/hcl/values/types.ts";
import {
  firstUnknown,
  isMapping,
  listValue,
  mapValue,
  markedIf,
  placeOfKey,
  stringValue,
  unknownFrom,
  type HclValue,
  type StringValue,
  type UnknownValue,
} from "../../../languages/hcl/values/value.ts";
import { glob } from "./glob.ts";
import { objectsInYaml } from "./kubectl-manifest.ts";
import { invalidResource } from "./outcome.ts";
import { argumentOf, schemaOf, type Deriving, type Instance, type ResourceType } from "./schema.ts";

type Attributes = Record<string, HclValue>;

const TEXT = { type: STRING, required: true };
const ID = { type: STRING, computed: true };

export const DOCUMENT_SOURCES: Readonly<Record<string, ResourceType>> = {
  kubectl_file_documents: {
    schema: schemaOf({ content: TEXT, id: ID }),
    derive: (instance) => documentsOf([textOf(instance, "content")], instance),
  },
  kubectl_path_documents: {
    schema: schemaOf({
      pattern: TEXT,
      vars: { type: mapType(STRING) },
      sensitive_vars: { type: mapType(STRING) },
      disable_template: { type: BOOL },
      id: ID,
    }),
    derive: (instance, context) => documentsOf(templatedFiles(instance, context), instance),
  },
  kubectl_filename_list: { schema: schemaOf({ pattern: TEXT, id: ID }), derive: filenames },
};

function textOf({ values, at }: Instance, name: string): StringValue | UnknownValue {
  return required(argumentOf(values, name), "string", name, at);
}

function filenames(instance: Instance, context: Deriving): Attributes {
  const pattern = textOf(instance, "pattern");
  const list = (spell: (path: string) => string): HclValue => {
    if (pattern.kind === "unknown") return unknownFrom(pattern, listType(STRING));
    const paths = matching(pattern, instance, context);
    const names = paths.map((path) => stringValue(spell(path)));
    return markedIf(pattern.sensitive, listValue(names, STRING));
  };
  return { matches: list((path) => path), basenames: list((path) => basename(path)) };
}

/** The provider says nothing when a pattern is wrong, and then applies nothing. */
function matching(pattern: StringValue, { address, at, values }: Instance, context: Deriving): string[] {
  const paths = onDisk(pattern, context.session, (files, directory) => glob(pattern.value, directory, files));
  if (paths.length > 0) return paths;
  context.findings.push(
    warningAt(positionOf(placeOfKey(values, "pattern") ?? at), {
      rule: "terraform/empty-pattern",
      message: `the pattern of ${address} matches no file`,
      hint: "a pattern starts at the root module, unless it starts with ${path.module}; ** spans one folder only",
    }),
  );
  return [];
}

function onDisk<T>(pattern: StringValue, session: Session, read: (files: Files, directory: string) => T): T {
  if (!session.files || !session.directory) throw new Error("a root module's session has its files");
  try {
    return read(session.files, session.directory);
  } catch (error) {
    const problem = fileProblem(error);
    const secret = { ...problem, message: "the sensitive pattern cannot be read", hint: "check its value" };
    throw new HclError(pattern.sensitive ? secret : problem, pattern.at);
  }
}

function templatedFiles(instance: Instance, context: Deriving): (StringValue | UnknownValue)[] {
  const { session } = context;
  const { values, at } = instance;
  const pattern = textOf(instance, "pattern");
  const [plain, secret, verbatim] = ["vars", "sensitive_vars", "disable_template"].map((name) =>
    argumentOf(values, name),
  );
  const unknown = [plain, secret, verbatim].find((value) => value?.kind === "unknown");
  if (pattern.kind === "unknown") return [pattern];
  const scope = closedScope(session, new Map([...variablesIn(plain, false), ...variablesIn(secret, true)]));
  const sources = onDisk(pattern, session, (files, directory) =>
    matching(pattern, instance, context).map((path) => readUtf8(resolve(directory, path), files)),
  );
  return sources.map((source) => {
    const text = stringValue(source.text, () => startOf(source.positionAt(0).file), source.positionAt);
    spendOn(session, [text]);
    if (unknown) return { ...unknown, basis: () => basisOf(text) };
    if (verbatim?.kind === "bool" && verbatim.value) return text;
    return required(evaluate(parseTemplate(source), scope), "string", "the template", at);
  });
}

function variablesIn(map: HclValue | undefined, sensitive: boolean): [string, HclValue][] {
  if (!map || !isMapping(map)) return [];
  return [...map.entries].map(([name, value]) => [name, markedIf(sensitive || map.sensitive, value)]);
}

function documentsOf(texts: readonly HclValue[], { address, basis }: Instance): Attributes {
  const first = texts.map(firstUnknown).find(Boolean);
  if (first) {
    const unknown = { ...first, basis: () => joinedBasis([basis?.(), ...texts.map(basisOf)]) };
    return {
      documents: unknownFrom(unknown, listType(STRING)),
      manifests: unknownFrom(unknown, mapType(STRING)),
    };
  }
  const manifests = new Map<string, StringValue>();
  for (const document of texts.flatMap((text) => (text.kind === "string" ? split(text) : []))) {
    const [first] = objectsInYaml(document);
    if (!first || Object.keys(first.object).length === 0) continue;
    const link = selfLink(first);
    if (manifests.has(link)) {
      const message = `${address} holds ${link} twice`;
      throw invalidResource(message, "remove or rename one of the two", () => first.origin([]));
    }
    manifests.set(link, document);
  }
  return { documents: listValue([...manifests.values()], STRING), manifests: mapValue(manifests, STRING) };
}

/** The provider cuts at every line that starts with `---`, even inside a block of text. */
function split(text: StringValue): StringValue[] {
  const cuts = [...text.value.matchAll(/\n---[^\n]*\n?/g)];
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  return starts.map((start, i) => {
    const piece = withoutTrailingSpace(text.value.slice(start, cuts[i]?.index));
    return markedIf(text.sensitive, sliceOf(text, start + leadingSpace(piece), start + piece.length));
  });
}

/** The provider's own guess at the object's URL, which is wrong for kinds such as NetworkPolicy. */
function selfLink({ object }: Sourced): string {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  const plural = kind && kind.toLowerCase() + (kind.endsWith("s") ? "es" : "s");
  const steps = [apiVersion === "v1" ? "api" : "apis", apiVersion, namespace && `namespaces/${namespace}`];
  return `/${[...steps, plural, name].filter(Boolean).join("/")}`;
}
