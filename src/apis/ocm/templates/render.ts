// One rendering: decrypt, parse, run, and read the result as YAML.
import { errorAt, findingAt, type Finding } from "../../../core/finding.ts";
import type { Origin, Position, Sourced } from "../../../core/origin.ts";
import type { Path, Value } from "../../../core/value.ts";
import { readYaml, type YamlDocuments } from "../../../core/yaml/read.ts";
import { Failure, pastGoLimit, unknown } from "../../../languages/go-template/failure.ts";
import { execute, type Output } from "../../../languages/go-template/language/execute.ts";
import type { Query } from "../../../model/cluster-view.ts";
import { because, describeName, NOTHING_WRONG, type Verdict } from "../../../model/verdict.ts";
import type { TextCache } from "./cache.ts";
import { SkipSignal } from "./cluster-functions.ts";
import { compile, type Compiled, type Form, type Written } from "./compile.ts";
import { decryptSealed, ENCRYPTED } from "./encryption.ts";
import { LookupFailure } from "./lookups.ts";
import type { PolicyRun, Traits } from "./ports.ts";
import { applyEdits, unedited, type Rewritten } from "./rewrite.ts";
import { contextValue } from "./variables.ts";

export type RenderOutcome<T> =
  | { readonly status: "rendered"; readonly value: T }
  | { readonly status: "skipped" }
  /** `query` is the lookup at fault, if one is. It may hold secret text when the rendering is sensitive. */
  | { readonly status: "error" | "unknown"; readonly finding: Finding; readonly query?: Query };

export type Rendering<T> = RenderOutcome<T> & Readonly<Traits>;

export interface Job {
  readonly written: Written;
  readonly origin: Origin;
  readonly form: Form;
  readonly parsed: TextCache<Compiled>;
  /** The data in each text that was printed. Without `object` it is not one YAML document. */
  readonly outputs: TextCache<{ readonly object?: Value }>;
}

function findingOf({ status, problem }: Failure, at: Position): Finding {
  return findingAt(status === "error" ? "error" : "warning", at, problem);
}

/** An empty result is null. */
export function render(job: Job, run: PolicyRun): RenderOutcome<Sourced<Value>> {
  let offsetOf = (offset: number): number => offset;
  const positionAt = (offset: number): Position => job.origin(job.written.pathAt(offsetOf(offset)));
  try {
    const source = job.form.name === "hub" ? unedited(job.written.text) : decrypted(job.written.text, run);
    const {
      template,
      mistakes: [mistake],
      ...compiled
    } = job.parsed(source.text, () => compile(unedited(source.text), job.form));
    offsetOf = (offset) => source.offsetOf(compiled.offsetOf(offset));
    if (mistake) throw run.traits.isSensitive ? unnamed(mistake) : mistake;
    return readOutput(execute(template, contextValue(run), job.form.functions, run), positionAt, job);
  } catch (error) {
    if (error instanceof SkipSignal) return { status: "skipped" };
    // The engine's own limits come first, but for data that a parser nests and a string that one call swells.
    const failure =
      error instanceof RangeError ? pastGoLimit("builds a value that is too large or too deep") : error;
    if (!(failure instanceof Failure)) throw error;
    return {
      status: failure.status,
      finding: findingOf(failure, positionAt(failure.offset ?? 0)),
      query: failure instanceof LookupFailure ? failure.query : undefined,
    };
  }
}

/** A secret that the hub filled in is parsed with the rest, so a word that the parser names may be part of it. */
function unnamed({ status, problem: { rule }, offset }: Failure): Failure {
  const hint = "run check; if that finds nothing, a Secret's value holds {{ or a quote";
  return new Failure(
    status,
    { rule, message: "the template cannot be parsed once the hub's secret values are in it", hint },
    offset,
  );
}

function decrypted(text: string, run: PolicyRun): Rewritten {
  const edits = Array.from(text.matchAll(ENCRYPTED), ({ 0: all, 1: sealed = "", index }) => {
    run.traits.isSensitive = true;
    const plain = decryptSealed(sealed, run.outside.encryptionKey);
    if (plain !== undefined)
      return { start: index, end: index + all.length, text: plain.replaceAll("\n", "\\n") };
    const failure = unknown(
      "this value is encrypted with a hub's key",
      "use the policy as it is written, not the hub's copy of it",
    );
    throw Object.assign(failure, { offset: index });
  });
  return applyEdits(unedited(text), edits);
}

/** Equal texts give the very same data. Positions differ with the source, and are found only when asked for. */
function readOutput(
  { text, sourceOf }: Output,
  positionAt: (offset: number) => Position,
  job: Job,
): RenderOutcome<Sourced<Value>> {
  let yaml: YamlDocuments | undefined;
  const read = (): YamlDocuments =>
    (yaml ??= readYaml({ text, positionAt: (offset) => positionAt(sourceOf(offset)) }, "kustomize"));
  const { object } = job.outputs(text, () =>
    read().findings.length > 0 || read().documents.length > 1
      ? {}
      : { object: read().documents[0]?.object ?? null },
  );
  const origin = (path: Path): Position => (read().documents[0] ?? job).origin(path);
  if (object !== undefined) return { status: "rendered", value: { object, origin } };
  const [, second] = read().documents;
  if (second) return ignoredDocument(second);
  // The parser's own words may quote what was rendered.
  const message = "what the template renders is not valid YAML";
  const hint = "look for a quote or a line break in a value, a repeated key, or wrong indentation";
  return {
    status: "error",
    finding: errorAt(read().findings[0] ?? job.origin([]), {
      rule: "template/invalid-output",
      message,
      hint,
    }),
  };
}

/** Whatever a second document demands is demanded of no cluster, so the first alone must not pass. */
export function ignoredDocument({ origin }: Sourced<Value>): RenderOutcome<never> {
  const failure = unknown(
    "a second YAML document starts here, and a cluster reads only the first",
    "remove the --- between them",
  );
  return { status: "unknown", finding: findingOf(failure, origin([])) };
}

/** The verdict of a rendering that gave nothing to compare. */
export function unrendered(rendering: Exclude<Rendering<unknown>, { status: "rendered" }>): Verdict {
  if (rendering.status === "skipped") return NOTHING_WRONG;
  const { status, finding, isSensitive, query } = rendering;
  // What a template looks up after reading a Secret may be named after its values.
  const asked = query && status === "error" ? `: ${describeName({ ...query, name: query.name || "-" })}` : "";
  const cause = isSensitive && query ? "a lookup fails" : finding.message + asked;
  const message = `the template ${status === "error" ? "fails" : "cannot be rendered"}: ${cause}`;
  return because(status, finding, { message, hint: finding.hint });
}
