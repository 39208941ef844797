import { resolve } from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { writeWholeFiles } from "../adapters/whole-file.ts";
import { outputOption } from "./common-flags.ts";
import { checkOutputFiles } from "./output-files.ts";
import { hiddenAt, type Terminal } from "./terminal.ts";

/** A command's formats by name, the default first. `color` is true only for a terminal. */
export type Formats<Result> = Readonly<
  Record<string, (result: Result, color: boolean) => string | Promise<string>>
>;

interface ReportFile {
  readonly format: string;
  readonly file: string;
}

/** Adds `-o FORMAT` and the repeatable `--report FORMAT=FILE`. */
export function addReportFlags<Result>(command: Command, formats: Formats<Result>): Command {
  const names = Object.keys(formats);
  const addReport = (text: string, earlier: readonly ReportFile[] = []): ReportFile[] => {
    const [, format = "", file = ""] = /^([^=]*)=(.+)$/s.exec(text) ?? [];
    if (!names.includes(format))
      throw new InvalidArgumentError(`Write it as FORMAT=FILE, with one of ${names.join(", ")}.`);
    return [...earlier, { format, file }];
  };
  return command
    .addOption(outputOption(names))
    .option("--report <FORMAT=FILE>", "also write this format to a file (repeatable)", addReport);
}

/** Throws unless every file of `--report` and `--write-baseline` may be written. Call it before any work. */
export function checkReportFiles(command: Command, { cwd }: Terminal): void {
  const { report = [], writeBaseline } = command.opts<{ report?: ReportFile[]; writeBaseline?: string }>();
  const reports = report.map(({ file }) => ({ file, kind: "report" as const }));
  const baselines = writeBaseline === undefined ? [] : [{ file: writeBaseline, kind: "baseline" as const }];
  checkOutputFiles([...baselines, ...reports], cwd);
}

/** Prints the result as `-o` asks, and writes the file of each `--report`. */
export async function writeReports<Outcome extends { readonly result: unknown }>(
  outcome: Outcome,
  formats: Formats<Outcome>,
  command: Command,
  terminal: Terminal,
): Promise<void> {
  const { output, report = [] } = command.opts<{ output: string; report?: ReportFile[] }>();
  const shown = { ...outcome, result: hiddenAt(terminal).conceal(outcome.result) };
  const render = async (format: string, color: boolean): Promise<string> =>
    (await formats[format]?.(shown, color)) ?? "";
  terminal.out(await render(output, terminal.hasColor("stdout")));
  const files: [string, string][] = [];
  for (const { format, file } of report)
    files.push([resolve(terminal.cwd, file), await render(format, false)]);
  writeWholeFiles(files);
}
