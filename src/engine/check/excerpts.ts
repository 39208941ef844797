import { dirname, extname, join, resolve } from "node:path";
import { FileError } from "../../core/files.ts";
import { secretPaths } from "../../core/masking.ts";
import { hasSecretFields, pointsAtSecretField, spellsSecretField } from "../../core/secret-fields.ts";
import { withoutInlineSecrets } from "../../core/secret-text.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import type { Fleet, Root } from "../../model/fleet.ts";
import { standingOf } from "../secrecy.ts";

/**
 * Signs that a file may hold a secret value: a Secret, a generator of one, a patch of its data, kpt
 * setters, or a PassSecret, where people paste values by mistake. They are looked for in the text, because a file that fails to parse has no objects.
 */
const SECRET_YAML =
  /kind\W*Secret\b|encryptedData|secretGenerator|(?:\b|string)data["']?\s*[:/]|\/(?:string)?data\b|setters/i;
const SECRET_ADDRESS = /https?:\/\/[^\s/@]+@|[?&]\w*(token|key|sig(nature)?)=/i;
const SECRET_TERRAFORM = /sensitive|ephemeral|kubernetes_secret|kind\W*Secret\b/i;

/** Gives a finding's source line, unless Git ignores its file, or that could hold a secret value. */
export function excerptReader(fleet: Fleet): (finding: CheckFinding) => string | undefined {
  const roots = new Map(fleet.roots.map((root) => [root.path, root]));
  const lines = new Map<string, readonly string[]>();
  let secretFiles: Set<string> | undefined;
  return (finding) => {
    const { file, line } = finding;
    const root = roots.get(finding.roots[0] ?? "") ?? fleet.roots[0];
    if (!root || (secretFiles ??= filesOfSecretValues(fleet)).has(file)) return undefined;
    if (!lines.has(file)) lines.set(file, safeText(file, root).split(/\r\n?|\n/));
    const text = lines.get(file)?.[line - 1];
    return (root.context.options.secrecy?.hidden.conceal(text) ?? text) === text ? text : undefined;
  };
}

function filesOfSecretValues({ roots, destinations }: Fleet): Set<string> {
  const secrets = [...roots, ...destinations].flatMap(({ objects }) =>
    objects.filter(({ object }) => hasSecretFields(object)),
  );
  return new Set(
    secrets.flatMap(({ object, origin }) => secretPaths(object).map((path) => origin(path).file)),
  );
}

function safeText(file: string, root: Root): string {
  const path = resolve(root.context.cwd, file);
  try {
    const { text } = root.context.files.read(path);
    return mayBeShown(path, text, root) ? text : "";
  } catch (error) {
    if (error instanceof FileError) return "";
    throw error;
  }
}

function mayBeShown(path: string, text: string, root: Root): boolean {
  const { files, options } = root.context;
  if (options.secrecy && standingOf(path, files, options.secrecy) !== "open") return false;
  if (mayHoldSecret(text)) return false;
  if (root.kind !== "terraform" && /\.ya?ml$/.test(path)) return true;
  if (root.kind === "access") return !SECRET_TERRAFORM.test(text);
  // A value may be written in one file, or passed in by a caller, and be used as a secret in another.
  return extname(path) === ".tf" && root.kind === "terraform" && isPlainTerraform(dirname(path), root);
}

function mayHoldSecret(text: string): boolean {
  return (
    SECRET_YAML.test(text) ||
    SECRET_ADDRESS.test(text) ||
    spellsSecretField(text) ||
    (text.match(/(?<=\bpath["']?: *["']?)\/[\w/~.-]+/g) ?? []).some(pointsAtSecretField) ||
    withoutInlineSecrets(text) !== text
  );
}

/** Whether this is the root's own folder, and nothing in it is sensitive, makes a Secret or calls a module. */
function isPlainTerraform(folder: string, { path, context: { files, cwd } }: Root): boolean {
  const own = resolve(cwd, path);
  if (folder !== own && folder !== dirname(own)) return false;
  return files
    .list(folder)
    .filter((name) => /\.(tf|tofu)(\.json)?$/.test(name))
    .map((name) => files.read(join(folder, name)).text)
    .every((text) => !SECRET_TERRAFORM.test(text) && !/\bmodule"?\s*[":]|file(set)?\(/.test(text));
}
