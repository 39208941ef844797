import { join } from "node:path";
import { orNothing, readUtf8, type Files } from "../../core/files.ts";
import { startOf, type Position } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { Fact } from "../../model/rendered.ts";
import { publicKeysOf, recipientsOf, type PublicKey, type Recipients } from "./packets.ts";

/** A `.gpg-id` file: who the entries below it are meant for. */
export interface IdFile {
  readonly file: string;
  /** Each a key id, a fingerprint, an address, part of a name or a gpg group. */
  readonly ids: readonly { readonly id: string; readonly at: Position }[];
}

export interface StoreEntry {
  /** Inside the store, without `.gpg`: what `entryOf` gives. */
  readonly path: string;
  readonly at: Position;
  /** Who can really decrypt it. Undefined when the file is no encrypted OpenPGP message, or has a `flaw`. */
  readonly recipients: Recipients | undefined;
  /** Why the file was not read. */
  readonly flaw?: string;
  /** The nearest `.gpg-id` above it. */
  readonly idFile: IdFile | undefined;
}

export interface Store {
  /** As findings spell it. */
  readonly path: string;
  readonly entries: ReadonlyMap<string, StoreEntry>;
  /** The exported public keys kept in the store. They alone tie a subkey or an address to its owner. */
  readonly keys: readonly PublicKey[];
}

export interface StoreFact extends Fact {
  readonly kind: "pass-store";
  readonly store: Store;
}

const KEY_FOLDER = /^\.(public-keys|gpg-keys|keys|pubkeys)$/;
const KEY_FILE = /\.(asc|pub|pgp)$/;

/**
 * Reads a `pass` store, given its absolute path, without decrypting anything.
 * Throws a `FileError` for a list of recipients that cannot be read, which would pass for one that names nobody.
 */
export function readStore(directory: string, files: Files): Store {
  const top = files.realPath(directory);
  const entries = new Map<string, StoreEntry>();
  const keys: PublicKey[] = [];

  function readEntry(path: string, name: string, idFile: IdFile | undefined): StoreEntry {
    const entry = { path: name, at: startOf(files.display(path)), idFile, recipients: undefined };
    const bytes = orNothing(() => isInside(top, files.realPath(path)) && files.readBytes(path));
    if (bytes) return { ...entry, recipients: recipientsOf(bytes) };
    return { ...entry, flaw: "cannot be read, or is a link that leads out of the store" };
  }

  /** A linked folder is another name for its entries. Links are followed one deep, so they cannot loop or multiply. */
  function mayEnter(parent: string, name: string): boolean {
    const [realParent, real] = [files.realPath(parent), files.realPath(join(parent, name))];
    if (real === join(realParent, name)) return true;
    return realParent === parent && isInside(top, real) && !isInside(real, parent);
  }

  function walk(folder: string, prefix: string, inherited: IdFile | undefined, holdsKeys: boolean): void {
    const names = files.list(folder);
    const idFile = names.includes(".gpg-id") ? readIdFile(join(folder, ".gpg-id"), files) : inherited;
    for (const name of names.filter((other) => other !== ".git")) {
      const path = join(folder, name);
      if (orNothing(() => files.kind(path)) === "directory") {
        if (mayEnter(folder, name))
          walk(path, `${prefix}${name}/`, idFile, holdsKeys || KEY_FOLDER.test(name));
      } else if (holdsKeys || KEY_FILE.test(name)) {
        keys.push(...(orNothing(() => publicKeysOf(files.readBytes(path))) ?? []));
      } else if (name.endsWith(".gpg")) {
        const entry = readEntry(path, prefix + name.slice(0, -".gpg".length), idFile);
        entries.set(entry.path, entry);
      }
    }
  }

  walk(top, "", undefined, false);
  return { path: files.display(directory), entries, keys };
}

function readIdFile(path: string, files: Files): IdFile {
  const file = files.display(path);
  const lines = readUtf8(path, files).text.split(/\r\n?|\n/);
  const ids = lines.map((line, i) => ({
    id: line.replace(/#.*/, "").trim(),
    at: { file, line: i + 1, column: 1 },
  }));
  return { file, ids: ids.filter(({ id }) => id !== "") };
}
