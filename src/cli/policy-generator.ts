// The PolicyGenerator executable. It starts once for every config in a Kustomize build, so it
// leaves out the argument library that the main command uses.
import { parseArgs } from "node:util";
import { failsRun } from "../core/finding.ts";
import { printable } from "../core/terminal-text.ts";
import { VERSION } from "../core/version.ts";
import { writeYaml, writeYamlDocuments } from "../core/yaml/write.ts";
import { generateFromFiles, generateFromResourceList, type PluginRequest } from "../engine/plugin.ts";
import type { RenderOptions } from "../model/context.ts";
import type { Rendered } from "../model/rendered.ts";
import { formatFinding } from "../report/findings-text.ts";
import { SOURCES } from "../sources/registry.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

const USAGE = `Usage: PolicyGenerator [flags] CONFIG...

Generates Open Cluster Management policies. Paths in a config start from the working directory.
With no CONFIG and a ResourceList on standard input, it runs as a KRM function.

Flags:
  --strict                  fail on warnings too (or FLEETWARD_STRICT=true)
  --default-placement KIND  Placement or PlacementRule, for a config that names no placement
                            (or FLEETWARD_DEFAULT_PLACEMENT)
  --debug                   exit 2 with a stack trace on any error
  --version                 print the version
  -h, --help                print this help

POLICY_GEN_ENABLE_HELM=true lets Kustomize folders run Helm, and
POLICY_GEN_DISABLE_LOAD_RESTRICTORS=true lets them name files outside themselves.
`;

const OPTIONS = {
  strict: { type: "boolean" },
  "default-placement": { type: "string" },
  debug: { type: "boolean" },
  version: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

interface Invocation {
  readonly configs: readonly string[];
  readonly request: PluginRequest;
  readonly flags: {
    readonly strict: boolean;
    readonly debug?: boolean;
    readonly version?: boolean;
    readonly help?: boolean;
  };
}

export async function runPolicyGenerator(args: readonly string[], terminal: Terminal): Promise<ExitCode> {
  try {
    return await run(parse(args, terminal), terminal);
  } catch (error) {
    const { message, stack } = error as Error;
    terminal.err(
      args.includes("--debug") ? `${stack}\n` : `error: ${printable(message)}\n(add --help for usage)\n`,
    );
    return 2;
  }
}

function parse(args: readonly string[], { cwd, env }: Terminal): Invocation {
  // Go's flags may also be written --debug=true and --debug=false.
  const plain = args
    .filter((arg) => !/^--\w+=false$/.test(arg))
    .map((arg) => arg.replace(/^(--\w+)=true$/, "$1"));
  const { values, positionals } = parseArgs({ args: plain, options: OPTIONS, allowPositionals: true });
  const kind = values["default-placement"] ?? (env.FLEETWARD_DEFAULT_PLACEMENT || undefined);
  if (kind !== undefined && kind !== "Placement" && kind !== "PlacementRule") {
    throw new Error("the default placement must be Placement or PlacementRule");
  }
  const strict = values.strict ?? env.FLEETWARD_STRICT === "true";
  return {
    configs: positionals,
    request: pluginRequest({ cwd, env }, kind),
    flags: { ...values, strict },
  };
}

export function pluginRequest(
  { cwd, env }: Pick<Terminal, "cwd" | "env">,
  defaultPlacement: RenderOptions["defaultPlacement"],
): PluginRequest {
  return {
    sources: SOURCES,
    source: "generator",
    cwd,
    env,
    options: { allowRemote: true, enableHelm: env.POLICY_GEN_ENABLE_HELM === "true", defaultPlacement },
    unrestricted: env.POLICY_GEN_DISABLE_LOAD_RESTRICTORS === "true",
  };
}

async function run({ configs, request, flags }: Invocation, terminal: Terminal): Promise<ExitCode> {
  if (flags.help || flags.version) {
    terminal.out(flags.help ? USAGE : `PolicyGenerator ${VERSION} (fleetward)\n`);
    return 0;
  }
  if (configs.length > 0) {
    const result = await generateFromFiles(configs, request);
    return finish(result, flags, terminal, () =>
      writeYamlDocuments(result.objects.map(({ object }) => object)),
    );
  }
  const result = terminal.isInteractive("stdin")
    ? undefined
    : await generateFromResourceList(await terminal.readStdin(), request);
  if (!result) {
    terminal.err(USAGE);
    return 2;
  }
  const items = [...result.items, ...result.objects.map(({ object }) => object)];
  return finish(result, flags, terminal, () =>
    writeYaml({ apiVersion: "config.kubernetes.io/v1", kind: "ResourceList", items }),
  );
}

function finish(
  { findings }: Rendered,
  flags: Invocation["flags"],
  terminal: Terminal,
  output: () => string,
): ExitCode {
  for (const finding of findings) terminal.err(formatFinding(finding, terminal.hasColor("stderr")));
  if (!failsRun(findings, flags.strict)) {
    terminal.out(output());
    return 0;
  }
  if (flags.debug) throw new Error("no policies were generated");
  return 1;
}
