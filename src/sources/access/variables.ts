import {
  tokenSecretName,
  type AccessRole,
  type KubeconfigSettings,
  type ReadAccess,
  type ServiceAccount,
} from "../../apis/rbac/access-model.ts";
import { toBase64 } from "../../core/encodings.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import { listAt } from "../../core/value.ts";
import { fieldOf, isFilled } from "./fields.ts";
import { ACCOUNT_SHAPE, readAccount, readBindings } from "./variable-bindings.ts";
import { limitsTo, VariableReader, type VariableShape } from "./variable-reader.ts";

const LISTS = ["roles_list", "cluster_roles_list", "sa_list", "bindings"];

/** The variables that take a plain string, which `--var` gives without HCL quoting. */
export const STRING_VARIABLES: readonly string[] = [
  "k8s_api_endpoint",
  "k8s_cluster_name",
  "k8s_config_path",
  "k8s_config_context",
  "output_files_path",
];

// The two defaults for roles are never read: the module demands every key of a role before merging them.
export const MODULE_VARIABLES: readonly string[] = [
  ...LISTS,
  ...STRING_VARIABLES,
  "k8s_insecure",
  "k8s_auth_cluster_ca_certificate",
  "default_k8s_auth_cluster_ca_certificate",
  "default_bindings",
  "default_roles_list",
  "default_cluster_roles_list",
];

const ROLE: VariableShape = {
  noun: "a role",
  keys: ["name", "namespace", "rules"],
  narrows: (key, role) => limitsTo("resource_names", key, role),
};
const CLUSTER_ROLE: VariableShape = {
  noun: "a cluster role",
  keys: ["name", "rules"],
  advice: new Map([["namespace", "a cluster role has no namespace: remove it, or move this to roles_list"]]),
  narrows: (key, role) => limitsTo("resource_names", key, role) || limitsTo("namespaces", key, role),
};
const RULE_KEYS = new Map([
  ["apiGroups", "api_groups"],
  ["resources", "resources"],
  ["verbs", "verbs"],
  ["resourceNames", "resource_names"],
]);
/** These add access, or are remarks. Any other key may be meant as `resource_names`. */
const HARMLESS_IN_RULE = /^(non_?resource_?urls?|description|comments?|notes?)$/i;
const RULE: VariableShape = {
  noun: "a rule",
  keys: [...RULE_KEYS.values()],
  advice: new Map([["non_resource_urls", "remove it, or use an Access file, which has nonResourceURLs"]]),
  narrows: (key, rule) => isFilled(rule, key) && !HARMLESS_IN_RULE.test(key),
};
const AUTHORITY: VariableShape = { noun: "the CA certificate", keys: ["raw", "encoded"] };

/** Reads the variables of the RBAC module nxs-k8s-rbac-creator, given as one map. */
export function readModuleVariables(variables: Sourced): ReadAccess {
  const reader = new VariableReader();
  checkNames(reader, variables);
  const roles = [
    ...reader.objects(variables, "roles_list", ROLE).flatMap((entry) => readRole(reader, entry, ROLE)),
    ...reader
      .objects(variables, "cluster_roles_list", CLUSTER_ROLE)
      .flatMap((entry) => readRole(reader, entry, CLUSTER_ROLE)),
  ];
  const serviceAccounts = reader
    .objects(variables, "sa_list", ACCOUNT_SHAPE)
    .flatMap((entry) => readServiceAccount(reader, entry));
  const { bindings, users } = readBindings(reader, variables);
  const kubeconfig = readSettings(reader, variables);
  return {
    model: { form: "variables", roles, serviceAccounts, users, bindings, kubeconfig },
    findings: reader.findings,
  };
}

function checkNames(reader: VariableReader, variables: Sourced): void {
  const written = Object.keys(variables.object);
  const absent = LISTS.filter((name) => !written.includes(name));
  if (absent.length === LISTS.length) {
    reader.error(variables, {
      rule: "access/not-an-access-file",
      message: `this file sets none of ${LISTS.join(", ")}, so it is not for the RBAC module`,
      hint: "to use it with a Terraform folder, name that folder and pass this file with --var-file",
    });
    return;
  }
  for (const name of written.filter((key) => !MODULE_VARIABLES.includes(key))) {
    const problem = {
      rule: "access/unknown-variable",
      message: `the RBAC module has no variable ${JSON.stringify(name)}`,
      hint: didYouMean(name, MODULE_VARIABLES, "remove it: it has no effect"),
    };
    // A list that is left out counts as empty, but one that is misspelt must not.
    if (closest(name, absent)) reader.error(fieldOf(variables, name), problem);
    else reader.warn(fieldOf(variables, name), problem);
  }
}

function readRole(reader: VariableReader, entry: Sourced, shape: VariableShape): AccessRole[] {
  for (const key of shape.keys) reader.require(entry, shape.noun, [key]);
  const namespaced = shape === ROLE;
  const name = reader.word(entry, "name");
  const namespace = namespaced ? reader.word(entry, "namespace") : undefined;
  const rules = reader.objects(entry, "rules", RULE).map((rule) => readRule(reader, rule, namespaced));
  if (!name?.object) return [];
  const scope = namespaced ? { namespaces: namespace?.object ? [namespace] : [] } : undefined;
  return [{ name, scope, rules, metadata: [], origin: entry.origin }];
}

/** The provider holds a Role's lists as sets, and a ClusterRole's as they are written. */
function readRule(reader: VariableReader, rule: Sourced, asSets: boolean): Sourced {
  reader.require(rule, RULE.noun, ["api_groups"], 'list its API groups; the core group is [""]');
  reader.require(rule, RULE.noun, ["resources"]);
  reader.require(rule, RULE.noun, ["verbs"]);
  const object: Record<string, readonly string[]> = {};
  RULE_KEYS.forEach((key, field) => {
    const texts = reader.texts(rule, key);
    if (texts.length > 0) object[field] = asSets && texts.length > 1 ? [...new Set(texts)] : texts;
  });
  const origin: Origin = ([field, index]) => {
    const key = RULE_KEYS.get(String(field));
    if (key === undefined || typeof index !== "number") return rule.origin(key ? [key] : []);
    const text = object[String(field)]?.[index];
    return rule.origin([key, asSets ? listAt(rule.object, key).indexOf(text ?? null) : index]);
  };
  return { object, origin };
}

function readServiceAccount(reader: VariableReader, entry: Sourced): ServiceAccount[] {
  return readAccount(reader, entry).map(({ name, namespace }) => ({
    name,
    namespace,
    automountServiceAccountToken: true,
    tokenSecret: tokenSecretName(name.object),
    metadata: [],
    origin: entry.origin,
  }));
}

function readSettings(reader: VariableReader, variables: Sourced): KubeconfigSettings {
  const text = (key: string): string | undefined => reader.word(variables, key)?.object || undefined;
  const insecure = text("k8s_insecure");
  if (insecure !== undefined && !["true", "false", "1", "0"].includes(insecure)) {
    reader.error(fieldOf(variables, "k8s_insecure"), {
      rule: "access/wrong-type",
      message: "k8s_insecure must be true or false",
      hint: "write k8s_insecure = false, or remove it",
    });
  }
  return {
    server: text("k8s_api_endpoint"),
    clusterName: text("k8s_cluster_name"),
    certificateAuthorityData: readAuthority(reader, variables),
    configPath: text("k8s_config_path"),
    configContext: text("k8s_config_context"),
    insecure: insecure === "true" || insecure === "1",
    outputPath: text("output_files_path"),
  };
}

function readAuthority(reader: VariableReader, variables: Sourced): string | undefined {
  const own = reader.object(variables, "k8s_auth_cluster_ca_certificate", AUTHORITY);
  const defaults = reader.object(variables, "default_k8s_auth_cluster_ca_certificate", AUTHORITY);
  if (!own) return undefined;
  const hint = "fill in one of them, or remove the variable: only issuing kubeconfigs needs it";
  reader.require(own, AUTHORITY.noun, AUTHORITY.keys, hint);
  const form = (key: string): string | undefined =>
    (reader.word(own, key) ?? (defaults && reader.word(defaults, key)))?.object;
  const raw = form("raw");
  return raw ? toBase64(raw) : form("encoded");
}
