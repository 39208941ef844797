// Writes src/core/schemas/builtin.generated.json from the OpenAPI documents of a real, local API server.
// It needs Node 22.18 or newer, and the programs of the system tests on the PATH:
//
//   node scripts/builtin-schemas.mjs
import { writeFileSync } from "node:fs";
import { startCluster } from "../test/support/cluster.ts";

const TARGET = new URL("../src/core/schemas/builtin.generated.json", import.meta.url);

// OpenAPI calls these required, but the server fills them in or takes their zero value.
const OPTIONAL = new Set([
  "CSIDriver.spec",
  "CSINode.spec",
  "CSINodeSpec.drivers",
  "HTTPHeader.value",
  "LimitRangeSpec.limits",
  "PriorityClass.value",
  "RoleRef.apiGroup",
  "SleepAction.seconds",
  "Sysctl.value",
]);

// Where OpenAPI says less than the server enforces.
const REPLACED = { "LabelSelectorRequirement.operator": "DoesNotExist|Exists|In|NotIn" };
const PLAIN = { Quantity: "quantity", IntOrString: "int-or-string", Time: "string", MicroTime: "string" };

async function download() {
  const cluster = await startCluster();
  const get = (path) => JSON.parse(cluster.kubectl(["get", "--raw", path]).stdout);
  try {
    const paths = Object.keys(get("/openapi/v3").paths).filter((path) =>
      /^(api|apis\/[^/]+)\/v[^/]+$/.test(path),
    );
    return { version: get("/version"), documents: paths.map((path) => get(`/openapi/v3/${path}`)) };
  } finally {
    await cluster.stop();
  }
}

const { version, documents } = await download();
const definitions = Object.assign({}, ...documents.map(({ components }) => components.schemas));
const lastPart = (name) => name.split(".").at(-1);
const types = new Map();

function reference(name) {
  const definition = definitions[name];
  if (!definition.properties) return PLAIN[lastPart(name)] ?? notation(definition);
  const isShared = Object.keys(definitions).some(
    (other) => other !== name && lastPart(other) === lastPart(name),
  );
  const short = name
    .split(".")
    .slice(isShared ? -3 : -1)
    .join(".");
  // Entered before its fields are, since a type may contain itself.
  if (!types.has(short)) types.set(short, {}).set(short, fields(lastPart(name), definition));
  return `#${short}`;
}

function fields(type, { properties, required = [] }) {
  const entries = Object.entries(properties).map(([name, schema]) => {
    const isRequired =
      required.includes(name) && schema.type !== "boolean" && !OPTIONAL.has(`${type}.${name}`);
    return [isRequired ? `${name}!` : name, REPLACED[`${type}.${name}`] ?? notation(schema)];
  });
  return Object.fromEntries(entries);
}

/** The notation of src/core/schemas/notation.ts. */
function notation(schema) {
  const ref = schema.$ref ?? schema.allOf?.[0].$ref;
  if (ref) return reference(ref.split("/").at(-1));
  // Go cannot tell an empty string from an absent one, so every enumeration allows it.
  if (schema.enum) return [...new Set([...schema.enum, ""])].join("|");
  if (schema.type === "array") return [notation(schema.items)];
  if (schema.type === "object") return { "*": notation(schema.additionalProperties ?? {}) };
  return schema.format === "byte" ? "base64" : (schema.type ?? "any");
}

const kinds = new Map();
for (const item of documents.flatMap(({ paths }) => Object.values(paths))) {
  const created = item.post?.["x-kubernetes-group-version-kind"];
  const ref = Object.values(item.post?.requestBody?.content ?? {})[0]?.schema.$ref;
  if (!created || !ref) continue;
  const apiVersion = [created.group, created.version].filter(Boolean).join("/");
  kinds.set(`${apiVersion} ${created.kind}`, reference(ref.split("/").at(-1)));
}

const table = (map) =>
  [...map]
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `    ${JSON.stringify(name)}: ${JSON.stringify(value)}`)
    .join(",\n");
writeFileSync(
  TARGET,
  `{
  "source": "Made by scripts/builtin-schemas.mjs from the OpenAPI documents of Kubernetes ${version.gitVersion}. Copyright The Kubernetes Authors, Apache-2.0.",
  "version": "${version.major}.${version.minor}",
  "kinds": {\n${table(kinds)}\n  },
  "types": {\n${table(types)}\n  }
}
`,
);
