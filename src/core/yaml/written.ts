import type { Finding } from "../finding.ts";
import type { Sourced } from "../origin.ts";
import type { TextSource } from "../text-source.ts";
import { stringAt, valueAt, type Path } from "../value.ts";
import { readObjects } from "./read.ts";

/** A document as YAML types it, with a way back to the text that its scalars were written as. */
export interface WrittenDocument extends Sourced {
  readonly writtenAt: (path: Path) => string | undefined;
}

export function readWrittenDocuments(source: TextSource): {
  documents: readonly WrittenDocument[];
  findings: readonly Finding[];
} {
  const { objects, findings } = readObjects(source, "kustomize");
  let verbatim: readonly Sourced[] | undefined;
  const documents = objects.map(({ object, origin }, index) => ({
    object,
    origin,
    writtenAt: (path: Path) =>
      stringAt((verbatim ??= readObjects(source, "verbatim").objects)[index]?.object, ...path),
  }));
  return { documents, findings };
}

/** A document that has been through another tool, so that its original text is gone. */
export function asWrittenDocument(source: Sourced): WrittenDocument {
  const writtenAt = (path: Path): string | undefined => {
    const value = valueAt(source.object, ...path);
    return typeof value === "object" ? undefined : value?.toString();
  };
  return { ...source, writtenAt };
}
