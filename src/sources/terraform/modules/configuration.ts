import { join } from "node:path";
import { fileProblem, readUtf8, type Files } from "../../../core/files.ts";
import { errorAt, type Finding } from "../../../core/finding.ts";
import { formatPosition, startOf } from "../../../core/origin.ts";
import { didYouMean } from "../../../core/suggest.ts";
import { isTerraformFile } from "../../../languages/hcl/file-names.ts";
import type { Attribute, Block, Body } from "../../../languages/hcl/syntax/ast.ts";
import { parseFile } from "../../../languages/hcl/syntax/parse.ts";
import { findingOf } from "../../../languages/hcl/values/errors.ts";
import { positionOf, type Span } from "../../../languages/hcl/values/place.ts";
import { parseJsonFile } from "./json-body.ts";
import { mistake } from "./mistakes.ts";
import { overridden } from "./overrides.ts";

/** What the files of one folder declare, with overrides applied. */
export interface Configuration {
  readonly directory: string;
  /** By address: `var.x`, `output.x`, `module.x`, `TYPE.x`, `data.TYPE.x` and `ephemeral.TYPE.x`. */
  readonly blocks: ReadonlyMap<string, Block>;
  readonly locals: ReadonlyMap<string, Attribute>;
  /** The names of the variables that have no default. */
  readonly requiredVariables: readonly string[];
  /** Every file that was read, by name. */
  readonly bodies: ReadonlyMap<string, Body>;
  /** With any of these, declarations may be missing, and nothing should be evaluated. */
  readonly findings: readonly Finding[];
}

interface Draft extends Omit<Configuration, "requiredVariables"> {
  readonly blocks: Map<string, Block>;
  readonly locals: Map<string, Attribute>;
  readonly bodies: Map<string, Body>;
  readonly findings: Finding[];
}

const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;

/** The blocks that have an address: what it starts with, and the labels that follow. */
const ADDRESSED = new Map([
  ["resource", { prefix: "", labels: ["TYPE", "NAME"] }],
  ["data", { prefix: "data.", labels: ["TYPE", "NAME"] }],
  ["ephemeral", { prefix: "ephemeral.", labels: ["TYPE", "NAME"] }],
  ["module", { prefix: "module.", labels: ["NAME"] }],
  ["variable", { prefix: "var.", labels: ["NAME"] }],
  ["output", { prefix: "output.", labels: ["NAME"] }],
]);
const UNUSED = ["terraform", "provider", "moved", "import", "removed", "check", "action", "language"];

/** Throws a `FileError` if the folder cannot be listed. */
export function loadConfiguration(directory: string, files: Files): Configuration {
  const draft: Draft = { directory, blocks: new Map(), locals: new Map(), bodies: new Map(), findings: [] };
  const names = sourceFiles(files.list(directory));
  for (const isOverride of [false, true]) {
    for (const name of names.filter((file) => OVERRIDE_FILE.test(file) === isOverride)) {
      const body = readBody(join(directory, name), files, draft.findings);
      if (!body) continue;
      draft.bodies.set(name, body);
      declareAll(draft, body, isOverride);
    }
  }
  const requiredVariables = [...draft.blocks.values()]
    .filter(({ type, body }) => type === "variable" && !body.attributes.has("default"))
    .flatMap(({ labels }) => labels);
  return { ...draft, requiredVariables };
}

/** `main.tofu` takes the place of `main.tf`. */
function sourceFiles(names: readonly string[]): string[] {
  const present = new Set(names);
  return names.filter((name) => {
    const preferred = name.replace(/\.tf(\.json)?$/, ".tofu$1");
    return isTerraformFile(name) && (preferred === name || !present.has(preferred));
  });
}

function readBody(path: string, files: Files, findings: Finding[]): Body | undefined {
  const start = startOf(files.display(path));
  let source;
  try {
    if (files.kind(path) === "directory") return undefined;
    source = readUtf8(path, files);
  } catch (error) {
    findings.push(errorAt(start, fileProblem(error)));
    return undefined;
  }
  try {
    const parsed = path.endsWith(".json") ? { body: parseJsonFile(source), findings: [] } : parseFile(source);
    findings.push(...parsed.findings);
    return parsed.body;
  } catch (error) {
    findings.push(findingOf(error, () => start));
    return undefined;
  }
}

function declareAll(draft: Draft, body: Body, isOverride: boolean): void {
  const trying = (at: Span, work: () => void): void => {
    try {
      work();
    } catch (error) {
      draft.findings.push(findingOf(error, at));
    }
  };
  for (const attribute of body.attributes.values()) {
    const hint = "put it in a locals block, or in a .tfvars file if it sets a variable";
    const error = mistake("invalid-block", `${attribute.name} stands outside any block`, hint, attribute);
    draft.findings.push(findingOf(error, attribute));
  }
  for (const block of body.blocks) {
    if (block.type !== "locals") trying(block, () => declareBlock(draft, block, isOverride));
    else
      for (const local of block.body.attributes.values())
        trying(local, () => declareLocal(draft, local, isOverride));
  }
}

function declareLocal({ locals }: Draft, local: Attribute, isOverride: boolean): void {
  checkEarlier(`local.${local.name}`, locals.get(local.name), local, isOverride);
  locals.set(local.name, local);
}

function declareBlock({ blocks }: Draft, block: Block, isOverride: boolean): void {
  if (UNUSED.includes(block.type)) return;
  const form = ADDRESSED.get(block.type);
  if (!form) {
    const hint = didYouMean(block.type, [...ADDRESSED.keys(), "locals", ...UNUSED], "remove it");
    throw mistake("invalid-block", `Terraform has no ${block.type} block`, hint, block);
  }
  if (block.labels.length !== form.labels.length) {
    const hint = `write ${block.type} ${form.labels.map((label) => `"${label}"`).join(" ")} { … }`;
    throw mistake("invalid-block", `this ${block.type} block has the wrong number of labels`, hint, block);
  }
  const address = addressOf(block);
  const earlier = blocks.get(address);
  checkEarlier(address, earlier, block, isOverride);
  blocks.set(address, earlier ? overridden(earlier, block) : block);
}

function checkEarlier(address: string, earlier: Span | undefined, at: Span, isOverride: boolean): void {
  if (isOverride && !earlier) {
    const hint = "correct the name, or move it to a file that is not an override";
    throw mistake("invalid-block", `there is no ${address} to override`, hint, at);
  }
  if (!isOverride && earlier) {
    const message = `${address} is already declared at ${formatPosition(positionOf(earlier))}`;
    throw mistake("duplicate", message, "rename or remove one of the two", at);
  }
}

export function addressOf({ type, labels }: Block): string {
  return (ADDRESSED.get(type)?.prefix ?? `${type}.`) + labels.join(".");
}

/** The names that follow a prefix such as `var.`, among the declared addresses. */
export function namesAfter({ blocks }: Configuration, prefix: string): string[] {
  return [...blocks.keys()].filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}

export function blocksOfType({ blocks }: Body, type: string): Block[] {
  return blocks.filter((block) => block.type === type);
}

/** Whether the module declares something, such as `var.region`, or uses it without. */
export function isMentioned({ blocks, bodies }: Configuration, address: string): boolean {
  const uses = ({ source }: Body): boolean =>
    source.text
      .split(address)
      .slice(1)
      .some((rest) => !/^[\w-]/.test(rest));
  return blocks.has(address) || [...bodies.values()].some(uses);
}
