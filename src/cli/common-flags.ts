import { Argument, Option } from "commander";

/** The parser of a flag that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** `-o FORMAT`. The first format is the default. */
export function outputOption(formats: readonly string[]): Option {
  return new Option("-o, --output <FORMAT>", "the format").choices(formats).default(formats[0]);
}

/** The sources, for commands that take no other argument. */
export function pathsArgument(): Argument {
  return new Argument(
    "[PATH...]",
    "files or folders, or - for standard input (default: the sources of fleetward.yaml, or .)",
  );
}

/** The repeatable `-f PATH`, for commands whose arguments are something other than paths. */
export function filenameOption(
  description = "a source (repeatable; default: those of fleetward.yaml, or .)",
): Option {
  return new Option("-f, --filename <PATH>", description).argParser(repeated);
}
