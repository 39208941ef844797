// Marks what the roots took from files that Git ignores, and notes the words that reports must hide.
import { dirname, resolve } from "node:path";
import { openFiles } from "../adapters/files.ts";
import { IgnoredFiles } from "../adapters/ignored-files.ts";
import type { Files } from "../core/files.ts";
import { HiddenWords } from "../core/hidden-words.ts";
import { ignoredPathsIn, phrasesOf, type IgnoredContent } from "../core/ignored-content.ts";
import type { Sourced } from "../core/origin.ts";
import type { Rendered } from "../model/rendered.ts";
import { isJustMarked, withSensitive, wordsAt } from "../core/sensitive.ts";
import { listAt, stringAt, type Path } from "../core/value.ts";
import { isTerraformFile } from "../sources/terraform/modules/file-names.ts";
import type { FleetConfig } from "./config/read.ts";
import type { RenderContext, Secrecy } from "../model/context.ts";
import { orNothing } from "./discover/repository.ts";
import type { Root } from "../model/fleet.ts";

interface Request extends Partial<Omit<Secrecy, "ignored">> {
  readonly cwd: string;
  readonly env: RenderContext["env"];
  readonly paths?: readonly string[];
  readonly ignoredCopies?: ReadonlySet<string>;
}

export function secrecyOf({ cwd, env, paths, ignoredCopies, hidden, isForPrinting }: Request): Secrecy {
  const asked = (paths?.length ? paths : ["."]).map((path) => resolve(cwd, path));
  return {
    hidden: hidden ?? new HiddenWords(),
    ignored: new IgnoredFiles(env, asked, ignoredCopies),
    isForPrinting: isForPrinting ?? false,
  };
}

/** `named` is an ignored file that the user asked about. Links are followed. */
export function standingOf(path: string, files: Files, { ignored }: Secrecy): "open" | "named" | "secret" {
  const real = orNothing(() => files.kind(path) === "file" && files.realPath(path));
  if (!real || !ignored.has(real)) return "open";
  return ignored.isNamed(real) ? "named" : "secret";
}

/** The same roots, with their marks. Call it once all their objects are there. */
export async function withSecretsMarked<T extends { readonly root: Root }>(
  sent: readonly T[],
  configs: readonly FleetConfig[],
  secrecy: Secrecy,
): Promise<readonly T[]> {
  const roots = sent.map(({ root }) => root);
  const marked = sent.map((each) => ({ ...each, root: markRoot(each.root, secrecy) }));
  const { hidden, ignored } = secrecy;
  for (const path of configs.flatMap(({ inputs }) => [...inputs])) {
    if (!ignored.has(path) || ignored.isNamed(path)) continue;
    hidden.addIgnored(contentOf([path], [], openFiles(dirname(path), dirname(path))).phrases);
  }
  if (hidden.isEmpty) return marked;
  hidden.addOpen((await import("../core/open-words.ts")).openWords());
  hidden.addOpen(configs.flatMap(({ clusters = [] }) => clusters.map(({ name }) => name)));
  hidden.addOpen(roots.map(({ path }) => path));
  const plain = roots.filter(
    (root, i) => root === marked[i]?.root && ![...root.inputs].some(isTerraformFile),
  );
  for (const { objects } of plain) hidden.addOpen(objects.flatMap(openNames));
  return secrecy.isForPrinting ? sent : marked;
}

function markRoot(root: Root, secrecy: Secrecy): Root {
  const { files } = root.context;
  // Inputs are listed with and without their links resolved.
  if (![...root.inputs].some((path) => secrecy.ignored.has(path))) return root;
  const inputs = [...root.inputs].map((path) => ({ path, standing: standingOf(path, files, secrecy) }));
  const [open = [], named = [], secret = []] = ["open", "named", "secret"].map((wanted) =>
    inputs.filter(({ standing }) => standing === wanted).map(({ path }) => path),
  );
  if (named.length + secret.length === 0) return root;
  const content = secret.length > 0 && contentOf(secret, [...open, ...named], files);
  if (content) {
    secrecy.hidden.addIgnored(content.phrases);
    secrecy.hidden.addCommitted(content.committed);
  }

  return mapObjects(root, (source) => {
    const paths = content ? ignoredPathsIn(source, content) : [];
    secrecy.hidden.addIgnored(wordsAt(source.object, paths));
    return withSensitive(named.length > 0 ? unshown(source) : source, paths);
  });
}

function contentOf(secret: readonly string[], others: readonly string[], files: Files): IgnoredContent {
  const bytesOf = (path: string): Buffer =>
    Buffer.from(orNothing(() => (files.kind(path) === "file" ? files.readBytes(path) : undefined)) ?? []);
  const phrases = (paths: readonly string[]): Set<string> =>
    new Set(paths.flatMap((path) => phrasesOf(bytesOf(path).toString())));
  return {
    files: new Set(secret.map((path) => files.display(path))),
    bytes: Buffer.concat(secret.map(bytesOf)),
    phrases: phrases(secret),
    committed: phrases(others),
  };
}

/** Findings may name what the user asked about, but no list of fields gives its values. */
function unshown<T extends Sourced>(source: T): T {
  return { ...source, origin: (path) => ({ ...source.origin(path), isIgnored: true }) };
}

function mapObjects<T extends Rendered>(result: T, change: (source: Sourced) => Sourced): T {
  const { objects, cloud } = result;
  return { ...result, objects: objects.map(change), ...(cloud && { cloud: mapObjects(cloud, change) }) };
}

/** A name that a plain source spells is no secret, though a sensitive variable holds it too. */
function openNames(source: Sourced): string[] {
  const { object } = source;
  if (isJustMarked(source)) return [];
  const paths: Path[] = [
    ["metadata", "name"],
    ["metadata", "namespace"],
    ...listAt(object, "subjects").map((_, index) => ["subjects", index, "name"]),
  ];
  return paths.flatMap((path) => stringAt(object, ...path) ?? []);
}
