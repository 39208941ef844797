import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { decodeText, openFiles } from "../adapters/files.ts";
import type { Finding } from "../core/finding.ts";
import { jsonDocument, jsonLines } from "../core/json.ts";
import type { Caller } from "../apis/rbac/authorize.ts";
import { impersonatedGroups } from "../apis/rbac/subjects.ts";
import { answerBatch, readBatch, slipsIn } from "../analyses/rbac/questions/batch.ts";
import { canI, listPermissions } from "../analyses/rbac/questions/can-i.ts";
import { viewsOf } from "../analyses/rbac/questions/views.ts";
import { canIText, listText } from "../report/access/text.ts";
import { formatFinding } from "../report/findings-text.ts";
import { printable } from "../report/terminal-text.ts";
import { addAccessFlags, fleetOf, spellingOf, type AccessFlags } from "./access-flags.ts";
import { examples } from "./command.ts";
import { repeated } from "./common-flags.ts";
import { hiddenAt, type ExitCode, type Terminal } from "./terminal.ts";

interface Flags extends AccessFlags {
  readonly as?: string;
  readonly asGroup?: readonly string[];
  readonly list?: boolean;
  readonly batch?: string;
}

export function define(command: Command): void {
  const ofOneQuestion = ["as", "asGroup", "list", "namespace", "allNamespaces", "subresource"];
  command
    .description(
      "Says whether the sources allow a request, and by which binding and rule. Exits 0 if any cluster does.",
    )
    .argument("[VERB]", "such as get or create")
    .argument("[RESOURCE]", "as kubectl spells it, or a path such as /metrics")
    .argument("[NAME]", "the name of one object")
    .option("--as <USER>", "who asks; a service account is system:serviceaccount:NAMESPACE:NAME")
    .option("--as-group <GROUP>", "a group of theirs (repeatable)", repeated)
    .addOption(
      new Option("--list", "list all that they may do, in every namespace unless -n is given").conflicts(
        "subresource",
      ),
    )
    .addOption(
      new Option("--batch <FILE>", "answer one JSON question a line; - is standard input").conflicts(
        ofOneQuestion,
      ),
    );
  addAccessFlags(command).addHelpText(
    "after",
    examples(
      ["May support staff list pods?", "fleetward can-i list pods --as-group support -f examples/fleet"],
      [
        "Everything that an account may do",
        "fleetward can-i --list --as system:serviceaccount:web:default -f examples/fleet",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  if ((flags.list || flags.batch !== undefined) && command.args.length > 0)
    throw new Error("--list and --batch take no verb or resource; name sources with -f PATH");
  if (flags.batch !== undefined) return runBatch(flags.batch, command, terminal);
  const caller = callerOf(flags);
  const hidden = hiddenAt(terminal);
  if (flags.list) {
    const result = hidden.conceal(listPermissions(await fleetOf(command, terminal), caller, flags.namespace));
    terminal.out(flags.output === "json" ? jsonDocument(result) : listText(result));
    return 0;
  }
  const spelling = spellingOf(command);
  const result = hidden.conceal(canI(await fleetOf(command, terminal), caller, spelling));
  terminal.out(flags.output === "json" ? jsonDocument(result) : canIText(result));
  return result.allowed ? 0 : 1;
}

function callerOf({ as: user = "", asGroup = [] }: Flags): Caller {
  if (!user && asGroup.length === 0) throw new Error("say who asks, with --as USER or --as-group GROUP");
  // Answers name subjects like this, but as a user's name it would match no binding.
  const [, kind, name = ""] = /^(User|Group|ServiceAccount)\/(.+)/.exec(user) ?? [];
  if (kind) {
    const account = kind === "ServiceAccount" ? `system:serviceaccount:${name.replace("/", ":")}` : name;
    throw new Error(`--as takes a user's name: write ${kind === "Group" ? "--as-group" : "--as"} ${account}`);
  }
  return { user, groups: impersonatedGroups(user, asGroup) };
}

async function runBatch(file: string, command: Command, terminal: Terminal): Promise<ExitCode> {
  if (file === "-" && command.opts<Flags>().filename?.includes("-"))
    throw new Error("standard input can hold the questions or the sources, not both");
  const report = (findings: readonly Finding[]): void =>
    findings.forEach((finding) => terminal.err(formatFinding(finding, terminal.hasColor("stderr"))));
  const path = resolve(terminal.cwd, file);
  const source =
    file === "-"
      ? decodeText("<stdin>", await terminal.readStdin())
      : openFiles(terminal.cwd, terminal.cwd, [path]).read(path);
  const { questions, findings } = readBatch(source.positionAt(0).file, source.text);
  report(findings);
  if (findings.length > 0) return 2;
  if (questions.length === 0) throw new Error("the batch holds no question");
  const views = viewsOf(await fleetOf(command, terminal));
  const { lines, failures } = answerBatch(views, questions);
  terminal.out(jsonLines(lines));
  for (const gap of new Set(views.flatMap(({ unseen }) => unseen)))
    terminal.err(`Not seen: ${printable(gap)}\n`);
  for (const slip of slipsIn(views, questions)) terminal.err(`Note: ${printable(slip)}\n`);
  report(failures);
  return failures.length > 0 ? 1 : 0;
}
