import { createHash } from "node:crypto";
import type { OutputFile } from "../core/files.ts";
import { errorAt, type Finding } from "../core/finding.ts";
import { describeObject, identityOf } from "../core/identity.ts";
import { writeJson } from "../core/json.ts";
import { formatPosition, type Sourced } from "../core/origin.ts";
import { fingerprint, sameValue, type ValueMap } from "../core/value.ts";
import { writeYaml } from "../core/yaml/write.ts";

const LONGEST_STEM = 200;

/** A file for each object, named by its identity alone, so that adding an object renames no other. */
export function objectFiles(
  objects: readonly Sourced[],
  format: "yaml" | "json",
): { files: OutputFile[]; findings: Finding[] } {
  const byName = new Map<string, Sourced>();
  const findings: Finding[] = [];
  for (const source of objects) {
    const name = `${stem(source.object)}.${format}`;
    const first = byName.get(name);
    if (!first) byName.set(name, source);
    else if (!sameValue(first.object, source.object)) findings.push(clash(source, first));
  }
  const files = [...byName].map(([name, { object }]) => ({
    name,
    text: format === "json" ? `${writeJson(object)}\n` : writeYaml(object),
    isSecret: object.kind === "Secret",
  }));
  return { files, findings };
}

function stem(object: ValueMap): string {
  const { group, kind, namespace, name } = identityOf(object);
  const parts = [group ? `${kind.toLowerCase()}.${group}` : kind.toLowerCase(), namespace, name].filter(
    Boolean,
  );
  const safe = parts.map((part) => part.toLowerCase().replaceAll(/[^a-z0-9.-]|^\./g, "-")).join("_");
  if (name && safe === parts.join("_") && safe.length <= LONGEST_STEM) return safe;
  // RBAC names may hold colons and capitals, which not every file system keeps apart.
  const digest = createHash("sha256")
    .update(name ? parts.join("\n") : fingerprint(object))
    .digest("hex");
  return `${safe.slice(0, LONGEST_STEM)}_${digest.slice(0, 10)}`;
}

function clash({ object, origin }: Sourced, first: Sourced): Finding {
  return errorAt(origin(["metadata", "name"]), {
    rule: "source/duplicate-object",
    message: `${describeObject(object)} is also defined, differently, at ${formatPosition(first.origin([]))}`,
    hint: "build each environment into a folder of its own",
  });
}
