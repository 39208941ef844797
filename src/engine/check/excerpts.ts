import { resolve } from "node:path";
import { orNothing } from "../../core/files.ts";
import { secretPaths } from "../../core/masking.ts";
import { hasSecretFields, pointsAtSecretField, spellsSecretField } from "../../core/secret-fields.ts";
import { withoutInlineSecrets } from "../../core/secret-text.ts";
import type { LoadedFleet } from "../../model/features.ts";
import type { Fleet, Root } from "../../model/fleet.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import { rootKindOf, type SourceRow } from "../../model/source.ts";

/** A Secret, or a patch of its data. Signs are looked for in the text, because a file that fails to parse has no objects. */
const SECRET_YAML = /kind\W*Secret\b|(?:\b|string)data["']?\s*[:/]|\/(?:string)?data\b/i;
const SECRET_ADDRESS = /https?:\/\/[^\s/@]+@|[?&]\w*(token|key|sig(nature)?)=/i;

/** Gives a finding's source line, unless Git ignores its file, or that could hold a secret value. */
export function excerptReader(fleet: LoadedFleet): (finding: CheckFinding) => string | undefined {
  const roots = new Map(fleet.roots.map((root) => [root.path, root]));
  const lines = new Map<string, readonly string[]>();
  let secretFiles: Set<string> | undefined;
  return (finding) => {
    const { file, line } = finding;
    const root = roots.get(finding.roots[0] ?? "") ?? fleet.roots[0];
    if (!root || (secretFiles ??= filesOfSecretValues(fleet)).has(file)) return undefined;
    if (!lines.has(file)) lines.set(file, safeText(file, root, fleet).split(/\r\n?|\n/));
    const text = lines.get(file)?.[line - 1];
    return (fleet.secrecy?.hidden.conceal(text) ?? text) === text ? text : undefined;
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

function safeText(file: string, root: Root, { secrecy, features }: LoadedFleet): string {
  const path = resolve(root.cwd, file);
  if (secrecy && secrecy.standingOf(path, root.files) !== "open") return "";
  const text = orNothing(() => root.files.read(path).text) ?? "";
  return orNothing(() => mayBeShown(path, text, root, features.sources)) ? text : "";
}

function mayBeShown(path: string, text: string, root: Root, sources: readonly SourceRow[]): boolean {
  if (mayHoldSecret(text) || sources.some(({ secretSigns }) => secretSigns?.test(text))) return false;
  return (
    sources.find((row) => rootKindOf(row) === root.kind)?.mayQuote?.(path, text, root) ??
    /\.ya?ml$/.test(path)
  );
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
