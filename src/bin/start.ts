import { processTerminal, type ExitCode, type Terminal } from "../cli/terminal.ts";

export function start(main: (args: readonly string[], terminal: Terminal) => Promise<ExitCode>): void {
  void main(process.argv.slice(2), processTerminal()).then((code) => {
    process.exitCode = code;
  });
}
