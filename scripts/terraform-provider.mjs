// Records the blocks, arguments and defaults of the typed resources of hashicorp/kubernetes, by asking the
// real provider. It needs Node 22.18 or newer:
//
//   node scripts/terraform-provider.mjs
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { startCluster } from "../test/support/cluster.ts";
import { pathWith, PROVIDER_FOLDER, PROVIDER_OWNER } from "./programs.mjs";
import { inProject } from "./project.mjs";

const TARGET = inProject("src/sources/terraform/resources/typed/provider.generated.json");
const PROVIDER = `${PROVIDER_OWNER}/kubernetes`;
/** These make no object of a kind of their own. */
const NOT_TYPED = /^kubernetes_(manifest|token_request_v1|annotations|labels|env|node_taint|\w+_data)$/;

/** It passes for any required argument, since the provider validates no unknown value. */
const UNKNOWN = "${jsondecode(terraform_data.unknown.id)}";

const blocksOf = (block) => Object.entries(block.block_types ?? {}).filter(([name]) => name !== "timeouts");
const depthOf = (block) => Math.max(0, ...blocksOf(block).map(([, inner]) => 1 + depthOf(inner.block)));

/** A body with every block down to a depth, and otherwise only what is required. */
function probe(block, depth) {
  const required = Object.entries(block.attributes ?? {}).filter(([, attribute]) => attribute.required);
  const blocks = blocksOf(block).filter(([, inner]) => depth > 0 || inner.min_items > 0);
  return Object.fromEntries([
    ...required.map(([name]) => [name, UNKNOWN]),
    ...blocks.map(([name, inner]) => [name, probe(inner.block, depth - 1)]),
  ]);
}

/** The schema has neither defaults nor computed blocks, but plans show both. */
function ask(tofu, directory) {
  const write = (name, body) =>
    writeFileSync(join(directory, `${name}.tf.json`), JSON.stringify(body, null, 1));
  write("main", { terraform: { required_providers: { kubernetes: { source: PROVIDER } } } });
  tofu("init", `-plugin-dir=${PROVIDER_FOLDER}`);
  const { resource_schemas } = JSON.parse(tofu("providers", "schema", "-json")).provider_schemas[PROVIDER];
  const types = Object.entries(resource_schemas).filter(([type]) => !NOT_TYPED.test(type));
  const probes = types.map(([type, { block }]) => {
    const depths = Array.from({ length: depthOf(block) + 1 }, (_, depth) => depth);
    return [type, Object.fromEntries(depths.map((depth) => [`depth${depth}`, probe(block, depth)]))];
  });
  write("probes", { resource: { terraform_data: { unknown: {} }, ...Object.fromEntries(probes) } });
  tofu("plan", "-out=plan");
  const changes = JSON.parse(tofu("show", "-json", "plan")).resource_changes;
  return types.map(([type, { block }]) => {
    const own = changes.filter((change) => change.type === type).map(({ change }) => change);
    return { type, block, plans: own.map(({ after, after_unknown }) => ({ after, unknown: after_unknown })) };
  });
}

async function record() {
  process.env.PATH = pathWith();
  const cluster = await startCluster();
  const directory = mkdtempSync(join(tmpdir(), "fleetward-provider-"));
  const env = {
    PATH: process.env.PATH,
    HOME: directory,
    TF_CLI_ARGS: "-no-color",
    TF_CLI_CONFIG_FILE: devNull,
    KUBE_CONFIG_PATH: cluster.kubeconfig,
  };
  try {
    const options = { cwd: directory, env, encoding: "utf8", maxBuffer: Infinity };
    return ask((...args) => execFileSync("tofu", args, options), directory);
  } finally {
    rmSync(directory, { recursive: true, force: true });
    await cluster.stop();
  }
}

/** Equal blocks are written once, by the name under which each was first met. */
const shapes = new Map();

function shapeOf(name, block, plans) {
  const attributes = Object.entries(block.attributes ?? {}).map(([key, attribute]) => [
    key,
    argument(key, attribute, plans),
  ]);
  const blocks = blocksOf(block).map(([key, inner]) => [key, nested(key, inner, plans)]);
  const tuning = block.block_types?.timeouts ? [["timeouts", "tuning"]] : [];
  const text = JSON.stringify(Object.fromEntries([...attributes, ...blocks, ...tuning]));
  const taken = [...shapes.values()].filter((other) => other.replace(/\.\d+$/, "") === name).length;
  if (!shapes.has(text)) shapes.set(text, taken > 0 ? `${name}.${taken + 1}` : name);
  return shapes.get(text);
}

const words = (first, flags) => [first, ...Object.keys(flags).filter((flag) => flags[flag])].join(" ");

/** The notation of src/sources/terraform/resources/typed/provider.ts. */
function argument(name, { type, nested_type, required, computed, sensitive }, plans) {
  const written = nested_type ? objectType(name, nested_type) : typeName(type);
  const given = plans.map(({ after }) => after?.[name]).find((value) => (value ?? "") !== "");
  const fallback = given === undefined || typeof given === "object" ? "" : ` =${JSON.stringify(given)}`;
  return words(written, { required, computed, sensitive }) + fallback;
}

function objectType(name, { nesting_mode, attributes }) {
  const shape = `@${shapeOf(name, { attributes }, [])}`;
  return nesting_mode === "single" ? shape : `${nesting_mode}:${shape}`;
}

function typeName(type) {
  if (typeof type === "string") return type;
  return typeof type[1] === "string" ? type.join(":") : "any";
}

function nested(name, { block, nesting_mode, min_items, max_items }, plans) {
  const inner = plans.map(({ after, unknown }) => ({
    after: after?.[name]?.[0],
    unknown: unknown?.[name]?.[0],
  }));
  return words(`#${shapeOf(name, block, inner)}`, {
    required: min_items > 0,
    single: max_items === 1,
    distinct: nesting_mode === "set",
    computed: plans.some(({ unknown }) => unknown?.[name] === true),
  });
}

const resources = (await record()).map(({ type, block, plans }) => {
  const name = type.replace("kubernetes_", "");
  return `    "${name}": "${shapeOf(name, block, plans)}"`;
});
const [version] = readdirSync(join(PROVIDER_FOLDER, PROVIDER));
writeFileSync(
  TARGET,
  `{
  "source": "Recorded from hashicorp/kubernetes ${version} (MPL-2.0) by scripts/terraform-provider.mjs. Do not edit.",
  "version": "${version}",
  "resources": {\n${resources.join(",\n")}\n  },
  "blocks": {\n${[...shapes].map(([text, name]) => `    "${name}": ${text}`).join(",\n")}\n  }
}
`,
);
