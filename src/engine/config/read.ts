import { dirname, resolve } from "node:path";
import { fileProblem, type Files } from "../../core/files.ts";
import { errorAt, hasErrors, type Finding } from "../../core/finding.ts";
import { startOf, within, type Sourced } from "../../core/origin.ts";
import { findMismatches, mismatchFinding } from "../../core/shape.ts";
import { isMap, listAt, stringAt, type Value } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { Waiver } from "../../model/fleet.ts";
import { gapOfError, type Gap } from "../../model/gap.ts";
import { Trace } from "../trace.ts";
import { readClusterList, type ConfigReading, type ListedCluster } from "./inventory.ts";
import { configSchema, FORMAT_VERSION, formWrittenIn, sourceSchema, waiverSchema } from "./schema.ts";
import { readSource, type ConfiguredSource } from "./sources.ts";
import * as z from "zod/mini";

export interface FleetConfig {
  readonly path: string;
  /** The path as findings spell it. */
  readonly shown: string;
  /** This file, and those of the inventory. */
  readonly inputs: ReadonlySet<string>;
  readonly clusters: readonly ListedCluster[] | undefined;
  readonly sources: readonly ConfiguredSource[];
  readonly waivers: readonly Waiver[];
  readonly findings: readonly Finding[];
  /** The errors that leave it unclear what goes where. A mistaken waiver is not one. */
  readonly gaps: readonly Gap[];
}

/** Reads `fleetward.yaml`, keeping every part that has no mistake. */
export function readConfig(path: string, repository: Files): FleetConfig {
  const { files, inputs } = new Trace({ files: repository, cwd: dirname(path), env: {} });
  const file = { path, shown: files.display(path), inputs };
  const { document, findings: fatal } = readDocument(path, files);
  if (!document)
    return {
      ...file,
      clusters: undefined,
      sources: [],
      waivers: [],
      findings: fatal,
      gaps: fatal.map(gapOfError),
    };
  const { object, origin } = document;
  const reading: ConfigReading = { object, origin, path, files, findings: [] };
  reading.findings.push(
    ...mismatches(configSchema(formWrittenIn(object), z.unknown(), z.unknown()), document),
  );
  const clusters = readClusterList(reading);
  const sources = itemsOf(document, "sources").flatMap((source) => {
    reading.findings.push(...mismatches(sourceSchema(formWrittenIn(source.object)), source));
    return readSource(source, clusters ?? [], { ...reading, files: repository }) ?? [];
  });
  const gaps = reading.findings.filter(({ severity }) => severity === "error").map(gapOfError);
  const waivers = itemsOf(document, "waivers").flatMap((waiver) => readWaiver(waiver, reading) ?? []);
  const whole = { path: dirname(path), variables: [], locals: {} };
  const hasSources = object.sources !== undefined && object.sources !== null;
  return {
    ...file,
    clusters,
    sources: hasSources ? sources : [whole],
    waivers,
    findings: reading.findings,
    gaps,
  };
}

function readDocument(path: string, files: Files): { document?: Sourced; findings: readonly Finding[] } {
  const start = startOf(files.display(path));
  try {
    const { objects, findings } = readObjects(files.read(path), "kustomize");
    const [document = { object: {}, origin: () => start }, second]: readonly (Sourced | undefined)[] =
      objects;
    if (hasErrors(findings)) return { findings };
    if (second) {
      const problem = {
        rule: "config/several-documents",
        message: "this file must be one document",
        hint: "remove the `---` above",
      };
      return { findings: [errorAt(second.origin([]), problem)] };
    }
    const version = versionOf(document.object);
    if (version <= FORMAT_VERSION || Number.isNaN(version)) return { document, findings };
    const message = `this file has format version ${version}, and this fleetward reads version ${FORMAT_VERSION}`;
    return {
      findings: [
        errorAt(document.origin(["version"]), {
          rule: "config/newer-version",
          message,
          hint: "upgrade fleetward",
        }),
      ],
    };
  } catch (error) {
    return { findings: [errorAt(start, fileProblem(error))] };
  }
}

function versionOf({ version }: Sourced["object"]): number {
  return typeof version === "object" ? NaN : Number(version);
}

function itemsOf({ object, origin }: Sourced, field: string): Sourced<Value>[] {
  return listAt(object, field).map((item, index) => ({ object: item, origin: within(origin, field, index) }));
}

function mismatches(schema: z.ZodMiniType, { object, origin }: Sourced<Value>): Finding[] {
  return findMismatches(schema, object).map((mismatch) => mismatchFinding(mismatch, origin, "config"));
}

function readWaiver(
  { object: written, origin }: Sourced<Value>,
  { path, files, findings }: ConfigReading,
): Waiver | undefined {
  // YAML reads a day without quotes as its first moment.
  const until = stringAt(written, "until")?.replace(/T00:00:00Z$/, "");
  const object = isMap(written) && until ? { ...written, until } : written;
  const mistakes = mismatches(waiverSchema, { object, origin });
  const [rule = "", reason = "", target, file] = ["rule", "reason", "object", "file"].map((field) =>
    stringAt(object, field),
  );
  if (mistakes.length === 0 && !target && !file) {
    const hint = "add `object: KIND/NAME`, or `file: PATH`";
    mistakes.push(
      errorAt(origin([]), {
        rule: "config/wrong-value",
        message: "this waiver does not say what it covers",
        hint,
      }),
    );
  }
  findings.push(...mistakes);
  if (mistakes.length > 0) return undefined;
  return {
    rule,
    reason,
    until: until ?? "",
    object: target,
    file: file && files.display(resolve(dirname(path), file)),
    origin,
  };
}
