// What is wrong with a policy's templates before any of them runs.
import type { Problem } from "../../../core/finding.ts";
import { HIDDEN, wholeOrHidden } from "../../../core/masking.ts";
import {
  definedFields,
  isMap,
  listAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { Failure } from "../../../languages/go-template/failure.ts";
import { tokenize } from "../../../languages/go-template/language/lexer.ts";
import { holdsTemplate } from "../../../model/placed.ts";
import {
  compile,
  DEFINITION,
  HUB,
  RAW,
  writtenForm,
  type Compiled,
  type Form,
  type Written,
} from "./compile.ts";
import { REFUSED } from "./functions.ts";
import { applyEdits, unedited, type Edit } from "./rewrite.ts";

export interface Mistake extends Problem {
  /** Ends in an offset when it leads into a string. */
  readonly path: Path;
}

interface Phases {
  readonly onHub: boolean;
  readonly onCluster: boolean;
}

/** Checks one entry of `policy-templates`, or a bare ConfigurationPolicy. */
export function templateMistakes(template: ValueMap, { onHub, onCluster }: Phases): Mistake[] {
  const whole = onHub && holdsTemplate(template, /\{\{hub/) ? writtenForm(template) : undefined;
  const hub = whole ? located(compile(unedited(whole.text), HUB), whole, []) : [];
  const parts = onCluster ? clusterParts(template).filter(({ source }) => holdsTemplate(source, /\{\{/)) : [];
  const mistakes = [...hub, ...parts.flatMap(clusterMistakes)];
  if (mistakes.length === 0) return [];
  const safe = wholeOrHidden(template);
  return mistakes.map((mistake) => unquoted(mistake, safe));
}

/** A password may hold two braces by chance, and a message would quote what follows them. */
function unquoted(mistake: Mistake, safe: Value): Mistake {
  const isSecret = [mistake.path, mistake.path.slice(0, -1)].some(
    (path) => valueAt(safe, ...path) === HIDDEN,
  );
  if (!isSecret) return mistake;
  const what = mistake.rule === "template/syntax" ? "cannot be parsed" : "has a call that cannot be made";
  return { ...mistake, message: `this is read as a template, which ${what}; a Secret's text is not quoted` };
}

/** What a cluster renders as one template. */
interface Part {
  readonly source: ValueMap | string;
  readonly path: Path;
  readonly form: Form;
}

function clusterParts(template: ValueMap): Part[] {
  if (template.kind === "OperatorPolicy") {
    return ["subscription", "operatorGroup", "versions"].map((key) => ({
      source: definedFields({ [key]: valueAt(template, "spec", key) }),
      path: ["spec"],
      form: RAW,
    }));
  }
  const raw = ["spec", "object-templates-raw"];
  const definitions = listAt(template, "spec", "object-templates").flatMap((_, i) => {
    const path = ["spec", "object-templates", i, "objectDefinition"];
    const source = valueAt(template, ...path);
    return isMap(source) ? [{ source, path, form: DEFINITION }] : [];
  });
  return [{ source: stringAt(template, ...raw) ?? "", path: raw, form: RAW }, ...definitions];
}

function located({ mistakes, calls, offsetOf }: Compiled, written: Written, prefix: Path): Mistake[] {
  const refused = calls.flatMap(({ name, at }) => {
    const { status, problem } = REFUSED.get(name) ?? {};
    return problem && status === "error"
      ? [{ problem: { ...problem, message: `${name}: ${problem.message}` }, offset: at }]
      : [];
  });
  return [...mistakes, ...refused].map(({ problem, offset = 0 }) => ({
    ...problem,
    path: [...prefix, ...written.pathAt(offsetOf(offset))],
  }));
}

/** The text is not final while it has hub templates, so only what none of them could mend is a mistake. */
function clusterMistakes({ source, path, form }: Part): Mistake[] {
  const written = writtenForm(source);
  const { text } = written;
  const holes = hubActions(text);
  if (!holes) return [];
  const compiled = compile(applyEdits(unedited(text), holes), form);
  const mayWriteCode = holes.some((hole) => isMoreThanValue(text, hole));
  const isCertain = ({ problem, offset = 0 }: Failure): boolean =>
    problem.rule !== "template/syntax" ||
    !(mayWriteCode || lineAt(text, compiled.offsetOf(offset)).includes(HUB.delimiters.open));
  return located({ ...compiled, mistakes: compiled.mistakes.filter(isCertain) }, written, path);
}

/** Edits that put a number, valid both as text and as an argument, in place of each run of hub actions. */
function hubActions(text: string): Edit[] | undefined {
  try {
    const between = tokenize(text, HUB.delimiters).filter(({ kind }) => kind === "text" || kind === "end");
    return between.flatMap(({ at: end }, i) => {
      const start = (between[i - 1]?.at ?? 0) + (between[i - 1]?.text.length ?? 0);
      return end > start ? [{ start, end, text: " 0 " }] : [];
    });
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function lineAt(text: string, offset: number): string {
  const end = text.indexOf("\n", offset);
  return text.slice(text.lastIndexOf("\n", offset) + 1, end < 0 ? undefined : end);
}

/** A hub block chooses between texts, and an action with a line to itself may print whole actions. */
function isMoreThanValue(text: string, { start, end }: Edit): boolean {
  const action = text.slice(start, end);
  return (
    /\{\{hub-?\s*(if|with|range|define|block)\b/.test(action) || lineAt(text, start).trim() === action.trim()
  );
}
