// A root's files as a list of arguments, and which of them feeds which. Nothing is evaluated.
import { posix } from "node:path";
import { append, groupBy } from "../../../core/groups.ts";
import { fileSource } from "../../../core/text-source.ts";
import { VARIABLE_FILE } from "../../../languages/hcl/file-names.ts";
import type { Attribute, Block, Body, Expression } from "../../../languages/hcl/syntax/ast.ts";
import { parseJsonSyntax } from "../../../languages/hcl/syntax/json.ts";
import { parseFile } from "../../../languages/hcl/syntax/parse.ts";
import { referencesOf } from "../../../languages/hcl/syntax/references.ts";
import { syntaxKey } from "../../../languages/hcl/syntax/syntax-key.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import type { Span } from "../../../languages/hcl/values/place.ts";
import { jsonVariables } from "../../../languages/hcl/variable-file.ts";
import { localSource } from "../modules/calls.ts";
import { addressOf } from "../modules/configuration.ts";
import { parseJsonFile } from "../modules/json-body.ts";
import { addressFrom, addressLength } from "../modules/references.ts";

/** An argument of a block, a local, or a value in a variable file. A block's header is one too, with no name. */
export interface WrittenArgument {
  /** The module's folder, or the variable file. */
  readonly home: string;
  /** That of its block, such as `aws_iam_role.ci`, `local.admins` or `var.region`. */
  readonly address: string;
  /** With the nested blocks around it, as in `ingress.cidr_blocks`. */
  readonly name: string;
  readonly at: Span;
  readonly block?: Block;
  readonly expression?: Expression;
  /** Equal for two that say the same at the same place in their blocks. */
  readonly content: string;
}

export function ownerOf({ home, address }: Pick<WrittenArgument, "home" | "address">): string {
  return `${home}\n${address}`;
}

/** A file that does not parse gives nothing: rendering reports it. */
export function writtenIn(file: string, text: string): WrittenArgument[] {
  const source = fileSource(file, text);
  const isJson = file.endsWith(".json");
  try {
    if (!VARIABLE_FILE.test(file)) {
      const { blocks } = isJson ? parseJsonFile(source) : parseFile(source).body;
      return blocks.flatMap((block) => inBlock(block, posix.dirname(file)));
    }
    const values = isJson
      ? jsonVariables(parseJsonSyntax(source)).map(([name, { at, expression }]) => ({
          ...at,
          name,
          expression,
        }))
      : [...parseFile(source).body.attributes.values()];
    return values.map((each) => value(each, file, "var"));
  } catch (error) {
    if (error instanceof HclError) return [];
    throw error;
  }
}

function value(at: Attribute, home: string, scope: string): WrittenArgument {
  const { name, expression } = at;
  return { home, address: `${scope}.${name}`, name: "value", at, expression, content: syntaxKey(expression) };
}

function inBlock(block: Block, home: string): WrittenArgument[] {
  if (block.type === "locals")
    return [...block.body.attributes.values()].map((each) => value(each, home, "local"));
  const own = { home, address: addressOf(block), block };
  const within = ({ attributes, blocks }: Body, prefix: string, place: string): WrittenArgument[] => [
    ...[...attributes.values()].map((at) => ({
      ...own,
      name: prefix + at.name,
      at,
      expression: at.expression,
      content: place + syntaxKey(at),
    })),
    ...[...groupBy(blocks, ({ type, labels }) => [type, ...labels].join(".")).entries()].flatMap(
      ([type, alike]) =>
        alike.flatMap((inner, i) => [
          { ...own, name: prefix + type, at: inner, content: `${place}${type}[${i}]` },
          ...within(inner.body, `${prefix}${type}.`, `${place}${type}[${i}]`),
        ]),
    ),
  ];
  return [{ ...own, name: "", at: block, content: "" }, ...within(block.body, "", "")];
}

/** The arguments that say which thing a resource is, and so decide what is computed for it, such as an email. */
const IDENTITY =
  /^$|^(count|for_each|provider|input|triggers\w*)$|^(metadata\.)?(\w+_)?(name|namespace|id|prefix|project|bucket|path)$/;
/** These only order or name things. */
const NO_FLOW = /^(depends_on|lifecycle|validation|precondition|description)\b/;
const CALL_SETTINGS = /^$|^(source|count|for_each|providers)$/;

/** For each argument, those whose values it goes into. */
export function flowsOf(
  all: readonly WrittenArgument[],
  root: string,
): Map<WrittenArgument, WrittenArgument[]> {
  const owners = groupBy(all, ownerOf);
  const of = (home: string, address: string): WrittenArgument[] =>
    owners.get(ownerOf({ home, address })) ?? [];
  const calleeOf = ({ home, block }: WrittenArgument): string | undefined => {
    const source = block?.type === "module" ? localSource(block) : undefined;
    return source && posix.join(home, source).replace(/\/$/, "");
  };
  const referred = (home: string, names: readonly string[]): WrittenArgument[] => {
    const length = addressLength(names[0] ?? "");
    const [parts, attribute] = [of(home, addressFrom(names.slice(0, length))), names[length]];
    const [first] = parts;
    if (first?.block?.type === "module") {
      const callee = calleeOf(first);
      return all.filter(
        ({ home: own, address, block }) =>
          own === callee && block?.type === "output" && (!attribute || address === `output.${attribute}`),
      );
    }
    if (first?.block?.type !== "resource") return parts;
    return parts.filter(({ name }) => IDENTITY.test(name) || name === attribute);
  };
  const flows = new Map<WrittenArgument, WrittenArgument[]>();
  for (const written of all.filter(({ name }) => !NO_FLOW.test(name))) {
    const { home, name, expression, address } = written;
    const sources = (expression ? referencesOf(expression) : []).flatMap(({ names }) =>
      referred(home, names),
    );
    for (const from of sources.filter((each) => !NO_FLOW.test(each.name))) append(flows, from, written);
    const callee = calleeOf(written);
    const taken =
      callee === undefined
        ? VARIABLE_FILE.test(home)
          ? of(root, address)
          : []
        : CALL_SETTINGS.test(name)
          ? all.filter(
              (other) => other.home === callee && ["resource", "module"].includes(other.block?.type ?? ""),
            )
          : of(callee, `var.${name}`);
    for (const to of taken) append(flows, written, to);
  }
  return flows;
}
