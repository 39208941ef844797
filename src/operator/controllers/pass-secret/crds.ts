import * as z from "zod/mini";
import { NAMESPACE_PATTERNS } from "../../../apis/pass-secret/grants.ts";
import { PASS_SECRET_GROUP } from "../../../apis/pass-secret/pass-secret.ts";
import { SECRET_TYPES } from "../../../apis/pass-secret/secret-types.ts";
import type { ValueMap } from "../../../core/value.ts";
import { FLEETWARD_GROUP } from "../../../core/well-known.ts";
import { STATUS_FIELDS } from "../../conditions.ts";
import { defineCrd } from "../../crd.ts";

function about<Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema {
  return schema.check(z.describe(description));
}

const optional = (description: string, schema: z.ZodMiniType): z.ZodMiniType =>
  about(description, z.optional(schema));
const texts = (): z.ZodMiniType => z.record(z.string(), z.string());
const secretType = (): z.ZodMiniType<string> => z.enum([...SECRET_TYPES.keys()]);

function passSecretSpec(): z.ZodMiniType {
  const value = z.object({
    format: optional(
      "Trimmed, the default, drops white space from the end of text. Raw keeps every byte. FirstLine gives the password line.",
      z.enum(["Trimmed", "Raw", "FirstLine"]),
    ),
    field: optional(
      "Takes what follows `FIELD:` on a line below the first.",
      z.string().check(z.minLength(1)),
    ),
    omit: optional("Leaves the key out of the Secret. Templates can still use it.", z.boolean()),
  });
  const managedSecret = z.object({
    apiVersion: optional("Has no effect.", z.string()),
    kind: optional("Has no effect.", z.string()),
    metadata: z.object({
      name: z.string(),
      namespace: z.string(),
      labels: z.optional(texts()),
      annotations: z.optional(texts()),
    }),
    type: z._default(secretType(), "Opaque"),
    immutable: about(
      "With this, new values reach the Secret only through `recreate`.",
      z._default(z.boolean(), false),
    ),
  });
  return z.object({
    encryptedData: about("For each key, the entry that fills it, as `pass show` takes it.", texts()),
    managedSecret: about("Where the values go.", managedSecret),
    values: optional(
      "For keys of encryptedData, which part of the entry to take.",
      z.record(z.string(), value),
    ),
    templates: optional("Further keys, in whose text $(KEY) stands for a value of encryptedData.", texts()),
    recreate: optional("Deletes and creates the Secret when Kubernetes allows no update.", z.boolean()),
    deletionPolicy: optional(
      "What becomes of a Secret that is no longer asked for. The default is Delete, which spares keys that came from elsewhere.",
      z.enum(["Delete", "Retain"]),
    ),
    rolloutRestart: optional(
      "Restarts the workloads that use the Secret when its data changes.",
      z.boolean(),
    ),
  });
}

function passSecretStatus(): z.ZodMiniType {
  return z.object({
    ...STATUS_FIELDS,
    secret: optional(
      "The Secret that was last written.",
      z.object({ namespace: z.string(), name: z.string() }),
    ),
    revision: optional("A digest of the ciphertexts and options that its values came from.", z.string()),
    commit: optional("The commit of the store at which the revision last changed.", z.string()),
    foreignKeys: optional("Keys of the Secret that came from elsewhere, and are kept.", z.array(z.string())),
    restartedFor: optional("The time of the last change that workloads were restarted for.", z.string()),
  });
}

function grantSpec(): z.ZodMiniType {
  const list = (pattern: RegExp): z.ZodMiniType => z.array(z.string().check(z.regex(pattern)));
  return z.object({
    operatorNamespace: optional(
      "The namespace of the release whose store this opens; by default, of the first release that uses the grant.",
      z.string().check(z.regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/)),
    ),
    namespaces: about(
      "Whose PassSecrets this is for. A name may end in *.",
      list(NAMESPACE_PATTERNS.namespaces),
    ),
    paths: about(
      "The folders and entries that they may read; / is the whole store. {namespace} stands for the PassSecret's.",
      list(/^[^*]+$/),
    ),
    targetNamespaces: optional(
      "Where their Secrets may go; by default {namespace}. A name may end in *, which never matches a kube- namespace.",
      list(NAMESPACE_PATTERNS.targetNamespaces),
    ),
    types: optional(
      "The types that their Secrets may have; by default all but the two token types.",
      z.array(secretType()),
    ),
  });
}

const column = (
  name: string,
  jsonPath: string,
  type = "string",
): { name: string; type: string; jsonPath: string } => ({ name, type, jsonPath });
const AGE = column("Age", ".metadata.creationTimestamp", "date");

export function crds(): ValueMap[] {
  return [
    defineCrd({
      group: PASS_SECRET_GROUP,
      version: "v1alpha1",
      kind: "PassSecret",
      plural: "passsecrets",
      scope: "Namespaced",
      columns: [
        column("Secret Name", ".spec.managedSecret.metadata.name"),
        column("Secret Namespace", ".spec.managedSecret.metadata.namespace"),
        column("Secret Type", ".spec.managedSecret.type"),
        column("Ready", '.status.conditions[?(@.type=="Ready")].status'),
        AGE,
      ],
      schema: about(
        "Keeps a Secret filled from entries of a pass store.",
        z.object({ spec: z.optional(passSecretSpec()), status: z.optional(passSecretStatus()) }),
      ),
    }),
    defineCrd({
      group: FLEETWARD_GROUP,
      version: "v1alpha1",
      kind: "PassSecretGrant",
      plural: "passsecretgrants",
      scope: "Cluster",
      columns: [column("Namespaces", ".spec.namespaces"), column("Paths", ".spec.paths"), AGE],
      schema: about(
        "Lets the PassSecrets of some namespaces read part of the store.",
        z.object({ spec: grantSpec() }),
      ),
    }),
  ];
}
