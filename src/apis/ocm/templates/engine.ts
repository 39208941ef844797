// The entry point of Open Cluster Management's templates. docs/templates.md describes their behaviour.
import { errorAt } from "../../../core/finding.ts";
import { oncePer } from "../../../core/memo.ts";
import type { Origin, Sourced } from "../../../core/origin.ts";
import { embeddedSource } from "../../../core/text-source.ts";
import { describeType, isList, isMap, type Value, type ValueMap } from "../../../core/value.ts";
import { readYaml } from "../../../core/yaml/read.ts";
import { holdsTemplate } from "../../../model/placed.ts";
import { textCache } from "./cache.ts";
import { DEFINITION, HUB, RAW, writtenForm, type Compiled, type Form, type Written } from "./compile.ts";
import type { ClusterContext, PolicyOutside, PolicyRun, TemplateContext } from "./ports.ts";
import { ignoredDocument, render, type Job, type Rendering, type RenderOutcome } from "./render.ts";

/** What is rendered has origins in the user's files, down to the line of a raw template that printed a field. */
export interface Templates {
  /**
   * On a cluster, renders one objectDefinition of a ConfigurationPolicy. On the hub, renders one whole policy
   * template, with any `object-templates-raw` in it. What holds no template comes back as it was given.
   */
  renderDefinition(definition: Sourced, context: TemplateContext): Rendering<Sourced>;
  /** Renders `object-templates-raw` on a cluster, and gives the list that stands for `object-templates`. */
  renderRaw(
    raw: Sourced<string>,
    context: Pick<ClusterContext, "lookup" | "isSensitive">,
  ): Rendering<Sourced<readonly Value[]>>;
}

/**
 * Makes an engine, which parses each distinct template and result once. Given the `sources` that it will render,
 * it loads regular expressions only if they mention any.
 */
export async function loadTemplates(
  outside: PolicyOutside = {},
  sources?: readonly Value[],
): Promise<Templates> {
  const needsPatterns = sources?.some((source) => holdsTemplate(source, /[rR]egex/)) ?? true;
  const patterns = needsPatterns ? await import("../../../core/patterns.ts") : undefined;
  const dumpOf = oncePer((object: ValueMap) =>
    holdsTemplate(object, TEMPLATED) ? writtenForm(object) : undefined,
  );
  const parsed = {
    hub: textCache<Compiled>(),
    definition: textCache<Compiled>(),
    raw: textCache<Compiled>(),
  };
  const outputs: Job["outputs"] = textCache();

  function run<T>(context: TemplateContext, work: (state: PolicyRun) => RenderOutcome<T>): Rendering<T> {
    const traits = {
      isSensitive: context.phase === "cluster" && context.isSensitive === true,
      hasNoValue: false,
    };
    return { ...work({ context, outside, patterns, traits, steps: 0 }), ...traits };
  }

  function renderAs(
    form: Form,
    written: Written,
    origin: Origin,
    state: PolicyRun,
  ): RenderOutcome<Sourced<Value>> {
    return render({ written, origin, form, parsed: parsed[form.name], outputs }, state);
  }

  return {
    renderDefinition: (definition, context) =>
      run(context, (state) => {
        const { object, origin } = definition;
        const [written, form] = [dumpOf(object), context.phase === "hub" ? HUB : DEFINITION];
        if (!written || (form === HUB && !written.text.includes(HUB.delimiters.open)))
          return { status: "rendered", value: definition };
        return asDefinition(renderAs(form, written, origin, state), definition);
      }),
    renderRaw: ({ object: text, origin }, context) =>
      run({ phase: "cluster", ...context }, (state) =>
        TEMPLATED.test(text)
          ? asList(renderAs(RAW, writtenForm(text), origin, state), origin)
          : readRaw({ object: text, origin }),
      ),
  };
}

const TEMPLATED = /\{\{|\$ocm_encrypted:/;

/** Without a template in it, the string is read by the controller's usual YAML library. */
export function readRaw({ object: text, origin }: Sourced<string>): RenderOutcome<Sourced<readonly Value[]>> {
  const {
    documents: [value = { object: null, origin }, second],
    findings: [finding],
  } = readYaml(embeddedSource(text, origin), "kubectl");
  if (finding) return { status: "error", finding };
  return second ? ignoredDocument(second) : asList({ status: "rendered", value }, origin);
}

function wrongShape(value: Value, wanted: string, origin: Origin): RenderOutcome<never> {
  const problem = {
    rule: "template/invalid-output",
    message: `the template gives ${describeType(value)}, not ${wanted}`,
    hint: "check the indentation, and what each branch prints",
  };
  return { status: "error", finding: errorAt(origin([]), problem) };
}

function asDefinition(outcome: RenderOutcome<Sourced<Value>>, source: Sourced): RenderOutcome<Sourced> {
  if (outcome.status !== "rendered") return outcome;
  const { object, origin } = outcome.value;
  if (!isMap(object)) return wrongShape(object, "an object", source.origin);
  return {
    status: "rendered",
    value: { ...source, object, origin: (path) => (path.length > 0 ? origin : source.origin)(path) },
  };
}

function asList(
  outcome: RenderOutcome<Sourced<Value>>,
  origin: Origin,
): RenderOutcome<Sourced<readonly Value[]>> {
  if (outcome.status !== "rendered") return outcome;
  const object = outcome.value.object ?? [];
  if (!isList(object)) return wrongShape(object, "a list of object templates", origin);
  return { status: "rendered", value: { ...outcome.value, object } };
}
