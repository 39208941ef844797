import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { formatPosition } from "../../core/origin.ts";
import { listAt, mapAt, stringAt, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { decodeText } from "../files.ts";
import type { Environment } from "../programs.ts";
import { KubeconfigError } from "./errors.ts";

export interface KubeconfigRequest {
  /** The `--kubeconfig` flag. Without it: the files of `KUBECONFIG`, or else `~/.kube/config`. */
  readonly kubeconfig?: string;
  readonly cwd: string;
  readonly env: Environment;
}

/** A named cluster, user or context. */
export interface KubeconfigEntry {
  readonly fields: ValueMap;
  /** The folder of its file, where its relative paths start. */
  readonly folder: string;
}

export interface Kubeconfig {
  /** The files that were read. */
  readonly files: readonly string[];
  readonly currentContext: string | undefined;
  readonly clusters: ReadonlyMap<string, KubeconfigEntry>;
  readonly users: ReadonlyMap<string, KubeconfigEntry>;
  readonly contexts: ReadonlyMap<string, KubeconfigEntry>;
}

/** The files where a kubeconfig is looked for, in order of precedence. */
export function kubeconfigPaths({ kubeconfig, cwd, env }: KubeconfigRequest): string[] {
  if (kubeconfig !== undefined) return [resolve(cwd, kubeconfig)];
  const listed = (env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  if (listed.length > 0) return listed.map((path) => resolve(cwd, path));
  const home = env.HOME || env.USERPROFILE;
  return home ? [join(home, ".kube", "config")] : [];
}

/** Merges as kubectl does: the first file to define a name wins, whole. Undefined when there is no file. */
export function loadKubeconfig(request: KubeconfigRequest): Kubeconfig | undefined {
  const files = kubeconfigPaths(request).filter(
    (path) => request.kubeconfig !== undefined || existsSync(path),
  );
  if (files.length === 0) return undefined;
  const documents = files.map((file) => ({ fields: readDocument(file), folder: dirname(file) }));
  return {
    files,
    currentContext: documents.map(({ fields }) => stringAt(fields, "current-context")).find(Boolean),
    clusters: entriesOf(documents, "cluster"),
    users: entriesOf(documents, "user"),
    contexts: entriesOf(documents, "context"),
  };
}

function readDocument(file: string): ValueMap {
  const { objects, findings } = readObjects(decodeText(file, readNamedFile(file, "kubeconfig")), "kubectl");
  // Only the place is passed on: the parser's words may quote a token.
  if (findings[0])
    throw new KubeconfigError(`${formatPosition(findings[0])}: this is not valid YAML for a kubeconfig`);
  return objects[0]?.object ?? {};
}

function entriesOf(documents: readonly KubeconfigEntry[], kind: string): Map<string, KubeconfigEntry> {
  const entries = new Map<string, KubeconfigEntry>();
  for (const { fields, folder } of documents) {
    for (const item of listAt(fields, `${kind}s`)) {
      const name = stringAt(item, "name") ?? "";
      if (!entries.has(name)) entries.set(name, { fields: mapAt(item, kind), folder });
    }
  }
  return entries;
}

/** The bytes of a field that is given either as base64 in `FIELD-data` or as the path of a file. */
export function embeddedOrFile({ fields, folder }: KubeconfigEntry, field: string): Buffer | undefined {
  const [data, path] = [stringAt(fields, `${field}-data`), stringAt(fields, field)];
  if (data) return Buffer.from(data, "base64");
  // A key that was pasted where its path belongs must not be quoted as a missing file.
  if (path && /^(-----|LS0tLS)/.test(path))
    throw new KubeconfigError(`the kubeconfig's ${field} must be a path; put base64 in ${field}-data`);
  return path ? readNamedFile(resolve(folder, path), field) : undefined;
}

export function readNamedFile(path: string, role: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const trouble = code === "ENOENT" ? "does not exist" : `cannot be read (${code})`;
    throw new KubeconfigError(`the ${role} file ${path} ${trouble}`, { cause });
  }
}
