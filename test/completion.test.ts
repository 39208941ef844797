import { expect, test } from "vitest";
import { fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const CASES = [
  ["fleetward bui", "build"],
  ["fleetward build a.yaml --allow-p", "--allow-partial"],
  ["fleetward build -o j", "json"],
  ["fleetward plugin i", "install"],
];
const withScript = (shell) => folder({ script: fleetward(["completion", shell], { cwd: "." }).stdout });

test("bash completes commands, flags and values, and leaves paths to the shell", () => {
  const cwd = withScript("bash");
  const program =
    'source ./script; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _fleetward; echo "${COMPREPLY[*]}"';
  for (const [line, word] of [...CASES, ["fleetward build scr", ""]]) {
    expect(run("bash", ["-c", program, "bash", line], { cwd }).stdout).toBe(`${word}\n`);
  }
});

describeWith(["zsh"], "zsh", () => {
  test("completes the same at a real prompt", () => {
    const cwd = withScript("zsh");
    // The command is a function that prints what the completed line came to.
    const program = `zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -Uz compinit; compinit -u; source ./script; fleetward() { print "got:\${@[-1]}:end" }'
for line; do zpty -w shell "$line"$'\\t'; zpty -r shell seen '*got:[-a-z]*:end*'; print -r -- $seen; done
zpty -d shell`;
    const lines = [...CASES, ["fleetward build scr", "script"]];
    const { stdout } = run("zsh", ["-fc", program, "zsh", ...lines.map(([line]) => line)], {
      cwd,
      env: { HOME: cwd, TERM: "xterm" },
    });
    expect(stdout.match(/(?<=got:)[-a-z]+(?=:end)/g)).toEqual(lines.map(([, word]) => word));
  });
});
