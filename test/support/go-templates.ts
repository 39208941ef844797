import { spawnSync } from "node:child_process";
import * as patterns from "../../src/core/patterns.ts";
import { Failure } from "../../src/languages/go-template/failure.ts";
import { GO_FUNCTIONS } from "../../src/languages/go-template/functions/index.ts";
import { execute } from "../../src/languages/go-template/language/execute.ts";
import { parseGoTemplate } from "../../src/languages/go-template/language/parser.ts";
import { Dict } from "../../src/languages/go-template/values/value.ts";
import { folder } from "./folder.ts";

export const FAILS = "(fails)";
export const UNKNOWN = "(unknown)";

/** What our engine prints for a template over an empty map, without the YAML steps around it. */
export function ours(text: string): string {
  const { template, calls, mistakes } = parseGoTemplate(text, { open: "{{", close: "}}" });
  if (mistakes.length > 0 || calls.some(({ name }) => !GO_FUNCTIONS.has(name))) return FAILS;
  const run = { outside: {}, patterns, traits: {}, steps: 0 };
  try {
    return execute(template, new Dict([]), GO_FUNCTIONS, run).text;
  } catch (error) {
    if (error instanceof Failure) return error.status === "error" ? FAILS : UNKNOWN;
    throw error;
  }
}

/** What Helm prints for each template. One error ends its run, so the probe at fault is left out of the next. */
export function helms(probes: readonly string[]): string[] {
  // A file for each, because Helm names the file that fails.
  const files = probes.map((probe, i) => [
    `templates/p${i}.yaml`,
    `p${i}: "{{ tpl (b64dec "${Buffer.from(probe).toString("base64")}") dict | b64enc }}"`,
  ]);
  const chart = folder({
    "Chart.yaml": "{apiVersion: v2, name: probes, version: 1.0.0}",
    ...Object.fromEntries(files),
  });
  const env = { PATH: process.env.PATH, HOME: chart, KUBECONFIG: `${chart}/none`, TZ: "UTC" };
  const { status, stdout, stderr } = spawnSync("helm", ["template", chart], {
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status === 0) {
    const printed = new Map(
      Array.from(stdout.matchAll(/^p(\d+): "(.*)"$/gm), ([, i, text]) => [Number(i), text]),
    );
    return probes.map((_, i) => Buffer.from(printed.get(i), "base64").toString());
  }
  const [, failed] = /templates\/p(\d+)\.yaml/.exec(stderr) ?? [];
  if (failed === undefined) throw new Error(`helm failed: ${stderr}`);
  return (probes.length > 1 ? helms(probes.toSpliced(Number(failed), 1)) : []).toSpliced(
    Number(failed),
    0,
    FAILS,
  );
}
