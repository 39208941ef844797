import { resolve } from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { decodeText, openFiles } from "../adapters/files.ts";
import { issueCredentials } from "../cluster/credentials/issue.ts";
import { parseDuration } from "../core/duration.ts";
import { hasErrors } from "../core/finding.ts";
import { jsonDocument } from "../core/json.ts";
import { credentialsText } from "../report/credentials.ts";
import { formatFinding } from "../report/findings-text.ts";
import { addClusterFlags, clusterRequest } from "./cluster-flags.ts";
import { examples } from "./command.ts";
import { filenameOption, outputOption } from "./common-flags.ts";
import { withProgress } from "./progress.ts";
import { addSourceFlags, sourceRequest } from "./source-flags.ts";
import { hiddenAt, type ExitCode, type Terminal } from "./terminal.ts";

interface Flags {
  readonly filename: readonly string[];
  readonly out?: string;
  readonly ttl?: number;
  readonly longLived?: boolean;
  readonly renew?: boolean;
  readonly csr?: string;
  readonly output: "text" | "json";
}

/** The API server's bounds. */
const SHORTEST_SECONDS = 600;
const LONGEST_SECONDS = 2 ** 31 - 1;

function lifetime(text: string): number {
  const milliseconds = parseDuration(text.replace(/^(\d+)d/, (_, days: string) => `${Number(days) * 24}h`));
  const seconds = Math.round((milliseconds ?? 0) / 1000);
  if (seconds >= SHORTEST_SECONDS && seconds <= LONGEST_SECONDS) return seconds;
  throw new InvalidArgumentError("Write a duration from 10m to 68 years, such as 12h or 30d.");
}

export function define(command: Command): void {
  command
    .description(
      "Issues kubeconfigs for the users and service accounts of an access file. A rerun keeps valid ones.",
    )
    .argument("[NAME...]", "users, or accounts as NAME or NAMESPACE/NAME (default: all)")
    .addOption(
      filenameOption("an access file, or a source that holds one (repeatable)").makeOptionMandatory(),
    )
    .option(
      "--out <DIR>",
      "where to write, even outside the repository (default: output_files_path, or files)",
    )
    .option(
      "--ttl <DURATION>",
      "how long new credentials last (default: 30d for users, 24h for accounts)",
      lifetime,
    )
    .option("--long-lived", "give accounts the token of their Secret, which never expires")
    .option("--renew", "issue anew even where the earlier credential is still good")
    .option(
      "--csr <FILE>",
      "sign a user's own request, so that their key never leaves them; - is standard input",
    )
    .addOption(outputOption(["text", "json"]));
  addSourceFlags(addClusterFlags(command)).addHelpText(
    "after",
    examples(
      ["Issue or renew every credential of a file", "fleetward kubeconfig -f team.tfvars --context prod"],
      [
        "Sign one user's own request, for a week",
        "fleetward kubeconfig -f team.tfvars oncall --csr oncall.csr --ttl 7d",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  const request = {
    sources: await sourceRequest(flags.filename, command, terminal),
    cluster: clusterRequest(command, terminal),
    names: command.args,
    out: flags.out,
    ttlSeconds: flags.ttl,
    longLived: flags.longLived === true,
    renew: flags.renew === true,
    csr: flags.csr === undefined ? undefined : await readRequest(flags.csr, terminal),
  };
  const result = await withProgress(terminal, { label: "Issuing" }, (onProgress) =>
    issueCredentials({ ...request, onProgress }),
  );
  for (const finding of result.findings) terminal.err(formatFinding(finding, terminal.hasColor("stderr")));
  if (hasErrors(result.findings)) return 1;
  const hidden = hiddenAt(terminal);
  const shown = hidden.conceal(result);
  // A file is named after its identity. Only a program, which has to open it, is given a hidden name that way.
  const credentials = shown.credentials.map((each) => ({ ...each, file: hidden.conceal(each.file) }));
  terminal.out(flags.output === "json" ? jsonDocument(shown) : credentialsText({ ...shown, credentials }));
  return result.credentials.some(({ outcome }) => outcome === "failed") ? 1 : 0;
}

async function readRequest(file: string, terminal: Terminal): Promise<string> {
  if (file === "-") return decodeText("<stdin>", await terminal.readStdin()).text;
  const path = resolve(terminal.cwd, file);
  return openFiles(terminal.cwd, terminal.cwd, [path]).read(path).text;
}
