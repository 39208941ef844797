import { InvalidArgumentError, Option, type Command } from "commander";
import { beforeInterruption } from "../adapters/interruption.ts";
import type { ApplyOptions, ApplyTarget, InventoryName } from "../cluster/apply/model.ts";
import { ApplyRun } from "../cluster/apply/run.ts";
import { loadTargets, type Targets } from "../cluster/apply/targets.ts";
import { hasErrors } from "../core/finding.ts";
import { isDnsLabel, isDnsSubdomain } from "../core/names.ts";
import { printable } from "../core/terminal-text.ts";
import { counted } from "../core/words.ts";
import { isWrite, type ClusterResult } from "../model/results/apply.ts";
import { applyJson, outcomeText, previewText } from "../report/apply.ts";
import { formatFinding } from "../report/findings-text.ts";
import { addClusterFlags, clusterRequest, durationFlag, type ClusterRequest } from "./cluster-flags.ts";
import { examples } from "./command.ts";
import { outputOption, pathsArgument } from "./common-flags.ts";
import { confirm } from "./confirm.ts";
import { withProgress } from "./progress.ts";
import { addClustersFlag, addSourceFlags, sourceRequest } from "./source-flags.ts";
import { hiddenAt, type ExitCode, type Terminal } from "./terminal.ts";

const MOST_CONCURRENCY = 256;

interface Flags extends Omit<ApplyOptions, "triesNewObjects" | "waitMs" | "onProgress" | "onWait"> {
  readonly output: "text" | "json";
  readonly yes?: boolean;
  readonly allowPartial?: boolean;
  readonly clusters?: string;
  readonly waitTimeout: number;
}

function inventoryFlag(text: string): InventoryName {
  const slash = text.indexOf("/");
  const [namespace, name] = [slash < 0 ? "default" : text.slice(0, slash), text.slice(slash + 1)];
  if (isDnsLabel(namespace) && isDnsSubdomain(name)) return { namespace, name };
  throw new InvalidArgumentError("Write NAME or NAMESPACE/NAME, in lower-case letters, digits and hyphens.");
}

function concurrencyFlag(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MOST_CONCURRENCY) return Number(text);
  throw new InvalidArgumentError(`Write a whole number from 1 to ${MOST_CONCURRENCY}.`);
}

export function define(command: Command): void {
  command
    .description(
      "Shows what the sources would change on live clusters, asks, and makes the change by server-side apply.",
    )
    .addArgument(pathsArgument())
    .option("-y, --yes", "do not ask; required without a terminal")
    .option("--dry-run", "only show the change")
    .option("--force-conflicts", "take over fields that another manager holds")
    .option("--replace", "delete and create again an object whose immutable field changed")
    .option("--inventory <[NAMESPACE/]NAME>", "the ConfigMap that records what was applied", inventoryFlag)
    .option("--prune", "delete what the inventory holds and the sources no longer do")
    .option("--prune-namespaces", "let --prune delete Namespaces, with all that is in them")
    .option("--prune-crds", "let --prune delete CRDs, with every object of their kinds")
    .option("--rebind", "accept other PATHs, variables or a default namespace than the inventory records")
    .option("--allow-partial", "apply what is known, and name the rest on standard error")
    .option("--concurrency <N>", "requests in flight to each cluster", concurrencyFlag, 16)
    .addOption(
      new Option(
        "--wait-timeout <DURATION>",
        "how long to wait for a lock, a CRD, or a replaced object to go",
      )
        .argParser(durationFlag)
        .default(60_000, "1m"),
    )
    .addOption(outputOption(["text", "json"]));
  addSourceFlags(addClustersFlag(addClusterFlags(command, "many"))).addHelpText(
    "after",
    examples(
      ["See what would change on one cluster", "fleetward apply access --context staging --dry-run"],
      [
        "Bring the clusters of fleetward.yaml in line, from CI",
        "fleetward apply --yes --prune --inventory baseline",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  checkFlags(flags, terminal.isInteractive("stdin") && !command.args.includes("-"));
  const access = clusterRequest(command, terminal);
  const sources = await sourceRequest(command.args, command, terminal);
  const loaded = await loadTargets({ ...sources, contexts: access.contexts, clusters: flags.clusters });
  const color = terminal.hasColor("stderr");
  for (const finding of loaded.findings) terminal.err(formatFinding(finding, color));
  for (const unknown of loaded.gaps) terminal.err(formatFinding(unknown, color, "unknown"));
  const refusal = refusalOf(loaded, flags);
  if (refusal) {
    terminal.err(`Nothing was applied: ${printable(refusal)}.\n`);
    return loaded.gaps.some(({ lacksProgram }) => lacksProgram) ? 2 : 1;
  }
  const code = await showAndApply(loaded.targets, access, flags, terminal);
  return code === 0 && hasErrors(loaded.findings) ? 1 : code;
}

function checkFlags(flags: Flags, canAsk: boolean): void {
  if (flags.prune && !flags.inventory)
    throw new Error("--prune needs --inventory NAME, which records the objects that it may delete");
  if ((flags.pruneNamespaces || flags.pruneCrds) && !flags.prune)
    throw new Error("--prune-namespaces and --prune-crds need --prune");
  if (flags.rebind && !flags.inventory) throw new Error("--rebind needs --inventory NAME");
  if (!flags.yes && !flags.dryRun && !canAsk)
    throw new Error(
      "there is no terminal to ask on; add --yes to apply, or --dry-run to only see the change",
    );
}

function refusalOf({ targets, findings, gaps, whyNotWhole }: Targets, flags: Flags): string | undefined {
  if (flags.prune && whyNotWhole) return `--prune needs the whole render, but ${whyNotWhole}`;
  if (targets.every(({ objects }) => objects.length === 0))
    return whyNotWhole ?? "the sources give no objects";
  const isPartial = hasErrors(findings) || gaps.length > 0;
  return isPartial && !flags.allowPartial ? `${whyNotWhole}; --allow-partial applies the rest` : undefined;
}

async function showAndApply(
  targets: readonly ApplyTarget[],
  access: ClusterRequest,
  flags: Flags,
  terminal: Terminal,
): Promise<ExitCode> {
  let advance = (): void => {};
  const phase = <T>(label: string, total: number, work: () => Promise<T>): Promise<T> =>
    withProgress(terminal, { label, total }, (step) => {
      advance = step;
      return work();
    });
  const triesNewObjects = flags.dryRun || !flags.yes;
  const applying = new ApplyRun(access, {
    ...flags,
    triesNewObjects,
    waitMs: flags.waitTimeout,
    onProgress: () => advance(),
    onWait: (text) => terminal.err(`${printable(text)}\n`),
  });
  const total = targets.reduce((sum, { objects }) => sum + objects.length, 0);
  const stopListening =
    flags.inventory && !flags.dryRun ? beforeInterruption(() => applying.close()) : undefined;
  try {
    const before = hiddenAt(terminal).conceal(
      await phase("Comparing", total, () => applying.preview(targets)),
    );
    showPreview(before, flags, terminal);
    if (flags.dryRun) return exitCode(before);
    const writes = before.flatMap(({ objects }) => objects).filter(({ action }) => isWrite(action)).length;
    if (!flags.yes && writes > 0 && !(await confirm(terminal, `Make ${counted(writes, "change")}?`))) {
      terminal.err("Nothing was applied.\n");
      return 1;
    }
    const after = hiddenAt(terminal).conceal(await phase("Applying", writes, () => applying.carryOut()));
    const color = terminal.hasColor("stdout");
    terminal.out(flags.output === "json" ? applyJson(after, false) : outcomeText(after, before, color));
    return exitCode(after);
  } finally {
    await applying.close();
    stopListening?.();
  }
}

function showPreview(
  clusters: readonly ClusterResult[],
  { output, dryRun, yes }: Flags,
  terminal: Terminal,
): void {
  if (output === "text") terminal.out(previewText(clusters, terminal.hasColor("stdout")));
  else if (dryRun) terminal.out(applyJson(clusters, true));
  else if (!yes) terminal.err(previewText(clusters, terminal.hasColor("stderr")));
  if (dryRun) terminal.err("This was a dry run: nothing was written.\n");
}

function exitCode(clusters: readonly ClusterResult[]): ExitCode {
  if (clusters.some(({ error }) => error !== undefined)) return 2;
  return clusters.some(({ objects }) => objects.some(({ action }) => action === "failed")) ? 1 : 0;
}
