import { Argument, type Command } from "commander";
import { examples } from "./command.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

/** zsh runs bash's completion functions once this is loaded. */
const ZSH_PRELUDE = `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
autoload -Uz bashcompinit && bashcompinit
`;

export function define(command: Command): void {
  command
    .description(
      "Prints a script that completes commands, flags and their values. Load it from your shell's start-up file.",
    )
    .addArgument(new Argument("<SHELL>").choices(["bash", "zsh"]))
    .addHelpText("after", examples(["Complete in this shell", 'eval "$(fleetward completion bash)"']));
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const commands = command.parent?.commands ?? [];
  terminal.out(`${command.args[0] === "zsh" ? ZSH_PRELUDE : ""}${script(commands)}`);
  return 0;
}

/** Where it offers no word, the shell offers file names. */
function script(commands: readonly Command[]): string {
  return `_fleetward() {
  local word="\${COMP_WORDS[COMP_CWORD]}" offered=""
  case "\${COMP_WORDS[1]} \${COMP_WORDS[COMP_CWORD-1]} $word" in
${commands.flatMap(cases).join("\n")}
  esac
  if [ "$COMP_CWORD" -eq 1 ]; then offered="${commands.map((each) => each.name()).join(" ")} --help --version"; fi
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}
complete -o default -F _fleetward fleetward
`;
}

/** Each pattern is matched against the command, the word before, and the word being typed. */
function cases(command: Command): string[] {
  const name = command.name();
  const options = command.createHelp().visibleOptions(command);
  const line = (pattern: string, words: readonly string[]): string =>
    `    ${pattern}) offered="${words.join(" ")}" ;;`;
  const values = options.flatMap(({ short, long, argChoices }) =>
    argChoices ? [short, long].filter(Boolean).map((flag) => line(`"${name} ${flag} "*`, argChoices)) : [],
  );
  const flags = options.flatMap(({ long }) => long ?? []);
  const first = command.registeredArguments[0]?.argChoices;
  return [...values, line(`"${name} "*" -"*`, flags), ...(first ? [line(`"${name} ${name} "*`, first)] : [])];
}
