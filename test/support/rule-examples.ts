// What the examples in test/rule-examples are made of, and how they are run.
import { join } from "node:path";
import { main } from "../../src/cli/main.ts";
import { runPolicyGenerator } from "../../src/cli/policy-generator.ts";
import type { Cluster } from "./cluster.ts";
import { folder } from "./folder.ts";

/**
 * A rule's two examples in one. Wherever a file's name or text, or the command, holds `«wrong→right»`, the
 * firing example has `wrong` and the quiet one has `right`. A file whose name comes out empty is left out.
 */
export interface Example {
  readonly files: Record<string, string>;
  /** The file of the finding. The default is the first whose text holds a choice. */
  readonly file?: string;
  /** Text on the line of the finding. The default is the file's first choice, or else its first line. */
  readonly at?: string;
  /** The default is `check`. */
  readonly command?: string;
  /** It shows only as a cause of `audit`'s verdict Unknown, and a cause does not name its rule. */
  readonly isCause?: boolean;
  /** The real programs that it starts. */
  readonly needs?: readonly string[];
  /** Sets up what is not the text of a file. */
  prepare?(scene: Scene): unknown;
}

interface Scene {
  readonly fires: boolean;
  readonly cwd: string;
  /** The command's environment, which may be changed. */
  readonly env: Record<string, string | undefined>;
  /** Only for an example that needs `CLUSTER_PROGRAMS`. */
  readonly cluster: Cluster;
}

const CHOICE = /«([^→]*)→([^»]*)»/g;

const chosen = (text: string, fires: boolean) =>
  text.replaceAll(CHOICE, (_, wrong, right) => (fires ? wrong : right));

/** Where the firing example must be reported. */
export function placeOf({ files, file, at }: Example) {
  const name = file ?? Object.keys(files).find((each) => files[each].includes("«")) ?? "";
  const written = files[name] ?? "";
  const text = chosen(written, true);
  const offset = at === undefined ? Math.max(written.indexOf("«"), 0) : text.indexOf(at);
  if (offset < 0) throw new Error(`${name} lacks ${at}`);
  return { file: chosen(name, true), line: text.slice(0, offset).split("\n").length };
}

/** The findings of one of the two examples, and whether the command read it all and came to an answer. */
export async function runExample(example: Example, fires: boolean, cluster?: Cluster) {
  const files = Object.entries(example.files).map((entry) => entry.map((text) => chosen(text, fires)));
  const cwd = folder(Object.fromEntries(files.filter(([name]) => name)));
  const env = { ...process.env, KUBECONFIG: cluster?.kubeconfig ?? join(cwd, "no-kubeconfig") };
  await example.prepare?.({ fires, cwd, env, cluster });

  const printed = { out: "", err: "" };
  const terminal = {
    cwd,
    env,
    out: (text) => (printed.out += text),
    err: (text) => (printed.err += text),
    status: () => {},
    isInteractive: () => false,
    hasColor: () => false,
    readStdin: async () => new Uint8Array(),
  };
  const args = chosen(example.command ?? "check", fires).match(/\S+/g);
  if (args[0] === "PolicyGenerator") await runPolicyGenerator(args.slice(1), terminal);
  else await main(args[0] in READERS ? [...args, "-o", "json"] : args, terminal);

  const read = printed.out ? READERS[args[0]]?.(JSON.parse(printed.out)) : undefined;
  const findings = [...(read?.findings ?? []), ...findingsIn(printed.err)];
  const lines = findings.map(({ file, line, rule, message }) => `${file}:${line} ${rule}: ${message}`);
  return {
    findings,
    isAnalysed: read?.isAnalysed ?? printed.out !== "",
    report: [...lines, read?.notes, printed.err].join("\n"),
  };
}

/** The commands that give their findings as JSON. The others print them, and answer only what they could read. */
const READERS = {
  check: ({ findings, summary, skipped }) => ({
    findings,
    isAnalysed: summary.coverage === "complete" && skipped.length === 0,
    notes: JSON.stringify({ coverage: summary.coverage, skipped }),
  }),
  audit: ({ findings, causes, summary }) => ({
    findings: [...findings, ...causes.filter(({ type }) => type === "unknown")],
    isAnalysed: summary.complete && summary.verdict !== "Unknown",
  }),
  kubeconfig: ({ credentials }) => ({
    isAnalysed: credentials.length > 0 && credentials.every(({ outcome }) => outcome !== "failed"),
  }),
  apply({ clusters }) {
    const objects = clusters.flatMap((cluster) => cluster.objects);
    return {
      findings: objects.flatMap(({ error }) => (error ? { ...error, severity: "error" } : [])),
      notes: clusters.map(({ error }) => error).join("\n"),
      isAnalysed: objects.length > 0 && clusters.every(({ error }) => !error),
    };
  },
};

const PRINTED =
  /^(?<file>.+?):(?<line>\d+):\d+: (?<severity>\w+): (?<message>.*) \[(?<rule>\S+)\]\n +fix: (?<hint>.*)/gm;

function findingsIn(text: string) {
  return [...text.matchAll(PRINTED)].map(({ groups }) => ({ ...groups, line: Number(groups.line) }));
}

export const OCM = "policy.open-cluster-management.io";
export const RBAC = "rbac.authorization.k8s.io";

export const documents = (...texts: string[]) => texts.join("---\n");

/** An object with each further field on its own line. `id` is `NAME` or `NAMESPACE/NAME`. */
export function object(apiVersion: string, kind: string, id: string, ...fields: string[]) {
  const [name, namespace] = id.split("/").toReversed();
  const metadata = `{name: ${name}${namespace ? `, namespace: ${namespace}` : ""}}`;
  return [`apiVersion: ${apiVersion}`, `kind: ${kind}`, `metadata: ${metadata}`, ...fields, ""].join("\n");
}

export const configMap = (id = "web/settings", ...fields: string[]) =>
  object("v1", "ConfigMap", id, ...fields);

/** An example that is one file of manifests. */
export const manifests = (...texts: string[]): Example => ({ files: { "all.yaml": documents(...texts) } });

/** The same example, reported on the line that holds this text. */
export const at = (text: string, example: Example, file?: string): Example => ({
  ...example,
  at: text,
  file,
});

export const withFiles = (files: Example["files"], example: Example): Example => ({
  ...example,
  files: { ...example.files, ...files },
});

export const INVENTORY = { "fleetward.yaml": "clusters: {east: {env: prod}, lab: {env: staging}}\n" };

export const FLAGS =
  "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, namespace: web}, data: {mode: strict}}";

export const musthave = (definition = FLAGS) =>
  `object-templates: [{complianceType: musthave, objectDefinition: ${definition}}]`;

/** An enforcing Policy in `policies`, with one ConfigurationPolicy. */
export const policy = (name: string, { content = musthave(), spec = "", template = name } = {}) =>
  object(
    `${OCM}/v1`,
    "Policy",
    `policies/${name}`,
    `spec:
  disabled: false
  remediationAction: enforce
  ${spec}
  policy-templates:
    - objectDefinition:
        apiVersion: ${OCM}/v1
        kind: ConfigurationPolicy
        metadata: {name: ${template}}
        spec:
          ${content}`,
  );

export const placement = (name: string, selector = "{matchLabels: {env: prod}}", spec = "") =>
  object(
    "cluster.open-cluster-management.io/v1beta1",
    "Placement",
    `policies/${name}`,
    `spec:\n  ${spec}\n  predicates: [{requiredClusterSelector: {labelSelector: ${selector}}}]`,
  );

export const placementBinding = (name: string, placementName: string, ...policies: string[]) =>
  object(
    `${OCM}/v1`,
    "PlacementBinding",
    `policies/${name}`,
    `placementRef: {apiGroup: cluster.open-cluster-management.io, kind: Placement, name: ${placementName}}`,
    "subjects:",
    ...policies.map((each) => `  - {apiGroup: ${OCM}, kind: Policy, name: ${each}}`),
  );

/** What sends these policies to the clusters with `env: prod`. */
export const inProduction = (...policies: string[]) =>
  documents(placement("production"), placementBinding("production", "production", ...policies));
