// Where objects keep secret values. Whatever shows, quotes or stores a value goes by this one table.
import { isMap, stringAt, type Path, type ValueMap } from "./value.ts";

interface SecretFields {
  /** A patch often lacks its `apiVersion`, so the kind decides alone, in any letter case. */
  readonly kind?: string;
  /** For a whole family of kinds: how their API groups end. */
  readonly group?: string;
  /** Each covers all that is below it. `*` is any one step, and `**` any number of them. */
  readonly fields: readonly string[];
  readonly reason: string;
}

/** Fields with a telling name, such as `password`, need no row: see `secret-text.ts`. */
const SECRET_FIELDS: readonly SecretFields[] = [
  { kind: "Secret", fields: ["data", "stringData", "binaryData"], reason: "what a Secret is for" },
  { kind: "Route", fields: ["spec.tls.key"], reason: "the certificate's private key" },
  { kind: "OAuthClient", fields: ["secret", "additionalSecrets"], reason: "what the client logs in with" },
  { kind: "OAuthAccessToken", fields: ["authorizeToken", "refreshToken"], reason: "each gives a new token" },
  {
    kind: "ConfigurationPolicy",
    fields: ["status.relatedObjects.*.properties.diff"],
    reason: "with `recordDiff: InStatus`, it quotes a Secret",
  },
  {
    kind: "EncryptionConfiguration",
    fields: ["resources.*.providers.*.*.keys.*.secret"],
    reason: "the keys with which etcd's data is encrypted",
  },
  { kind: "Kustomization", fields: ["secretGenerator.*.literals"], reason: "they become a Secret's data" },
  { kind: "SecretGenerator", fields: ["literals"], reason: "they become a Secret's data" },
  {
    kind: "SopsSecret",
    fields: ["spec.secretTemplates.*.data", "spec.secretTemplates.*.stringData"],
    reason: "plain text until someone runs sops on the file",
  },
  { kind: "SecretStore", fields: ["spec.provider.fake.data.*.value"], reason: "the store's own entries" },
  { kind: "ClusterSecretStore", fields: ["spec.provider.fake.data.*.value"], reason: "as in a SecretStore" },
  {
    kind: "GrafanaDatasource",
    fields: ["spec.datasource.secureJsonData", "spec.datasources.*.secureJsonData"],
    reason: "what Grafana stores encrypted",
  },
  {
    kind: "KongPlugin",
    fields: ["config.client_secret", "config.session_secret", "config.secret"],
    reason: "the keys of authentication plugins",
  },
  {
    group: ".cnrm.cloud.google.com",
    fields: ["spec.**.value"],
    reason: "Config Connector takes a sensitive field as either `value` or `valueFrom`",
  },
];

/** Kinds whose fields are named like secrets, and hold only where those are kept. */
const REFERRING_KINDS = new Set(["passsecret", "sealedsecret"]);

const ROWS = SECRET_FIELDS.map(({ kind, group, fields }) => ({
  kind: kind?.toLowerCase(),
  group,
  paths: fields.map((field) => field.toLowerCase().split(".")),
}));

type Row = (typeof ROWS)[number];

function rowOf(object: ValueMap): Row | undefined {
  const kind = stringAt(object, "kind")?.toLowerCase();
  if (kind === undefined) return undefined;
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  return ROWS.find((row) => (row.group ? apiVersion.includes(`${row.group}/`) : row.kind === kind));
}

export function hasSecretFields(object: ValueMap): boolean {
  return rowOf(object) !== undefined;
}

export function onlyRefersToSecrets(object: ValueMap): boolean {
  return REFERRING_KINDS.has(stringAt(object, "kind")?.toLowerCase() ?? "");
}

/** Whether a field of an object is in the table, or lies below one that is. `parent` holds the field. */
export function isSecretField(object: ValueMap, path: Path, parent?: unknown): boolean {
  const row = rowOf(object);
  // A `value` beside a name or a type is an ordinary setting.
  const isSetting = isMap(parent) && Object.keys(parent).some((key) => !/^value(From)?$/.test(key));
  return row !== undefined && !(row.group && isSetting) && row.paths.some((each) => covers(each, path));
}

function covers([first, ...rest]: readonly string[], path: Path): boolean {
  if (first === undefined) return true;
  if (path.length === 0) return false;
  if (first === "**") return path.some((_, start) => covers(rest, path.slice(start)));
  return (first === "*" || first === String(path[0]).toLowerCase()) && covers(rest, path.slice(1));
}

/** Whether a JSON Patch operation at this pointer may write a secret field. Its target's kind is not known. */
export function pointsAtSecretField(pointer: string): boolean {
  const path = pointer.split("/").slice(1);
  const leadsTo = (field: readonly string[]): boolean =>
    covers(path.length > 1 ? field.slice(0, path.length) : field, path);
  return ROWS.some(({ group, paths }) =>
    group ? /^\/spec\/.*\D\/value$/.test(pointer) : paths.some(leadsTo),
  );
}

/**
 * Whether text that may be a manifest names a kind of the table and one of its fields. Nothing is parsed, since
 * the text may be broken, or a template.
 */
export function spellsSecretField(text: string, kind?: string): boolean {
  const named = Array.from(text.matchAll(/\bkind\\?["']?\s*[:=]\s*\\?["']?(\w+)/g), (match) => match[1]);
  const kinds = new Set([kind, ...named].map((each) => each?.toLowerCase()));
  const isSpelt = (step: string): boolean =>
    step.startsWith("*") || new RegExp(`\\b${step}\\b`, "i").test(text);
  return ROWS.some((row) => {
    if (row.group)
      return (
        text.includes(`${row.group}/`) && /:\s*\{?\s*["']?value["']?\s*:/.test(text.replaceAll(/#.*/g, ""))
      );
    // A Secret's data may be written by a template, under no key that can be seen.
    return (
      kinds.has(row.kind ?? "") && (row.kind === "secret" || row.paths.some((path) => path.every(isSpelt)))
    );
  });
}
