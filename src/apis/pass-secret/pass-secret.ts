import { identityOf } from "../../core/identity.ts";
import { mapAt, stringAt, valueAt, type ValueMap } from "../../core/value.ts";

export const PASS_SECRET_GROUP = "secrets.premiscale.com";

/** One key of the Secret, and the store entry that fills it. */
interface SecretKey {
  readonly key: string;
  /** As written: `storePathOf` gives the entry that it names. */
  readonly path: string;
}

/** What a PassSecret asks for. A part that is absent, or of the wrong type, is empty. */
export interface PassSecret {
  readonly namespace: string;
  readonly name: string;
  readonly keys: readonly SecretKey[];
  /** The Secret that it manages. */
  readonly secret: {
    readonly namespace: string;
    readonly name: string;
    readonly type: string;
    readonly immutable: boolean;
    readonly labels: Readonly<Record<string, string>>;
    readonly annotations: Readonly<Record<string, string>>;
  };
}

export function isPassSecret(object: ValueMap): boolean {
  return object.kind === "PassSecret" && identityOf(object).group === PASS_SECRET_GROUP;
}

export function readPassSecret(object: ValueMap): PassSecret {
  const { namespace, name } = identityOf(object);
  const managed = mapAt(object, "spec", "managedSecret");
  return {
    namespace,
    name,
    keys: textFields(mapAt(object, "spec", "encryptedData")).map(([key, path]) => ({ key, path })),
    secret: {
      namespace: stringAt(managed, "metadata", "namespace") ?? "",
      name: stringAt(managed, "metadata", "name") ?? "",
      type: stringAt(managed, "type") ?? "Opaque",
      immutable: valueAt(managed, "immutable") === true,
      labels: Object.fromEntries(textFields(mapAt(managed, "metadata", "labels"))),
      annotations: Object.fromEntries(textFields(mapAt(managed, "metadata", "annotations"))),
    },
  };
}

function textFields(map: ValueMap): [string, string][] {
  return Object.entries(map).filter((field): field is [string, string] => typeof field[1] === "string");
}

/**
 * The store entry that a path names, without `.gpg`; undefined when it names none inside the store.
 * A leading `/` counts from the store's top, as it does for `pass show`.
 */
export function storePathOf(path: string): string | undefined {
  const segments: string[] = [];
  for (const segment of path.split("/")) {
    if (segment === ".." && segments.pop() === undefined) return undefined;
    if (segment !== ".." && segment !== "." && segment !== "") segments.push(segment);
  }
  const namesFile = !/(^|\/)\.{0,2}$/.test(path) && !path.includes("\0");
  return namesFile ? segments.join("/") : undefined;
}
