import { dirname, resolve } from "node:path";
import { digestOfPath, digestOfValue } from "../../core/digest.ts";
import { fileProblem, orNothing, type Files } from "../../core/files.ts";
import { errorAt, type Finding } from "../../core/finding.ts";
import { startOf, within, type Sourced } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import type { TextSource } from "../../core/text-source.ts";
import { listAt, mapAt, stringAt, type Value } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { gapAt, toldApart, type Gap } from "../../model/gap.ts";
import type { Package } from "../../model/source.ts";
import { applySetters, type Setters } from "./setters.ts";

/** Its inputs are the Kptfile, and the configs of its functions. */
interface KptPackage extends Package {
  readonly setters: Setters;
}

/** Reads a Kptfile. Setters are the one function that we apply: any other is a container, and is never run. */
export function readPackage(kptfile: string, files: Files): KptPackage {
  const folder = dirname(kptfile);
  const [setters, inputs] = [new Map<string, string>(), [kptfile]];
  const [findings, gaps]: [Finding[], Gap[]] = [[], []];
  const first = (path: string, at: Sourced["origin"]): Sourced | undefined => {
    try {
      // A setter's value is the text that was written, even `0123`.
      const read = readObjects(files.read(path), "verbatim");
      findings.push(...read.findings);
      return read.objects[0];
    } catch (error) {
      return void findings.push(errorAt(at([]), fileProblem(error)));
    }
  };
  const start = (): ReturnType<typeof startOf> => startOf(files.display(kptfile));
  const { object, origin } = first(kptfile, start) ?? { object: {}, origin: start };
  const configOf = (step: Value): string | undefined => {
    const written = stringAt(step, "configPath");
    return written && resolve(folder, written);
  };
  inputs.push(
    ...["mutators", "validators"].flatMap((stage) =>
      listAt(object, "pipeline", stage).flatMap((step) => configOf(step) || []),
    ),
  );
  for (const [index, step] of listAt(object, "pipeline", "mutators").entries()) {
    const [at, config] = [within(origin, "pipeline", "mutators", index), configOf(step)];
    const name = /([^/:@]+)(?::[^/]*|@[^/]*)?$/.exec(
      stringAt(step, "image") ?? stringAt(step, "exec") ?? "",
    )?.[1];
    if (name !== "apply-setters" || listAt(step, "selectors").length + listAt(step, "exclude").length > 0) {
      gaps.push(notRun(name, { object: step, origin: at }, [kptfile, config], files));
      continue;
    }
    const data = config
      ? mapAt(first(config, within(at, "configPath"))?.object, "data")
      : mapAt(step, "configMap");
    for (const key of Object.keys(data)) setters.set(key, stringAt(data, key) ?? "");
  }
  return { folder, setters, inputs: new Set(inputs), objects: [], findings, gaps: toldApart(gaps) };
}

/** These write the same to every object. What any other function does depends on all that the package holds. */
const UNIFORM_FUNCTIONS = ["set-annotations", "set-labels"];

function notRun(
  name: string | undefined,
  { object, origin }: Sourced<Value>,
  [kptfile, config]: readonly [string, string | undefined],
  files: Files,
): Gap {
  const [own, text] = [kptfile, config].map((path) => path && orNothing(() => files.read(path).text));
  const isFixed = UNIFORM_FUNCTIONS.includes(name ?? "") && !`${own}${text}`.includes("kpt-set:");
  const step = stringAt(object, "name") ?? stringAt(object, "configPath");
  const problem = {
    rule: "kpt/function",
    message: `the kpt function ${name ?? "here"} was not run, so what it adds or changes is unknown${step ? `: ${step}` : ""}`,
    hint: "run `kpt fn render --output unwrap`, and pass the result as -",
  };
  const basis = isFixed ? digestOfValue([object, config ? digestOfPath(config, files) : ""]) : undefined;
  return gapAt(origin([]), problem, { cause: "unsupported", basis });
}

/** The same files, with setters applied to the YAML in packages. An outer package runs later, and so wins. */
export function withSetters(files: Files, packages: readonly KptPackage[]): Files {
  const innermostFirst = packages.toSorted((a, b) => b.folder.length - a.folder.length);
  const texts = new Map<string, TextSource>();
  function read(path: string): TextSource {
    const around = /\.ya?ml$/.test(path) ? innermostFirst.filter(({ folder }) => isInside(folder, path)) : [];
    const source =
      texts.get(path) ??
      applySetters(files.read(path), new Map(around.flatMap(({ setters }) => [...setters])));
    texts.set(path, source);
    return source;
  }
  return { ...files, read };
}
