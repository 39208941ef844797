// Every write to a Secret. Each names the version that it was decided on, so none lands on somebody else's.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import { hasStatus, type ApiError } from "../../../adapters/kube/errors.ts";
import type { Parting } from "../../../apis/pass-secret/parting.ts";
import type { SecretPlan } from "../../../apis/pass-secret/plan.ts";
import type { Obstacle } from "../../../apis/pass-secret/values.ts";
import { identityOf } from "../../../core/identity.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { secretAddress, SECRETS } from "./resources.ts";

/** Gives the Secret as the server has it. */
export async function writePlanned(
  kube: KubeClient,
  { action, secret }: SecretPlan,
  live: ValueMap | undefined,
): Promise<ValueMap> {
  const identity = identityOf(secret);
  const collection = { ...SECRETS, namespace: identity.namespace };
  if (action === "update") return kube.update(secretAddress(identity), secret);
  if (live) {
    // The old one stays unless the new one will be taken. The name is checked last, so a 409 is a yes.
    await kube.create(collection, secret, { dryRun: true }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
    await partWith(kube, { action: "delete", secret: live });
  }
  return kube.create(collection, secret);
}

/** Deletes a Secret, or leaves it without an owner. */
export async function partWith(
  kube: KubeClient,
  { action, secret }: Pick<Parting, "action" | "secret">,
): Promise<void> {
  const address = secretAddress(identityOf(secret));
  const [uid, resourceVersion] = ["uid", "resourceVersion"].map((field) =>
    stringAt(secret, "metadata", field),
  );
  try {
    await (action === "delete"
      ? kube.delete(address, { uid, resourceVersion })
      : kube.update(address, secret));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

const CAUSES: readonly [RegExp, string][] = [
  [/exceeded quota/, "a ResourceQuota is used up"],
  [/is being terminated/, "its namespace is being deleted"],
  [/cannot \w+ resource/, "the operator's role does not allow it"],
  [/admission webhook|ValidatingAdmissionPolicy/, "an admission webhook or policy stands in the way"],
];

/** A refusal in our own words: the server's, and above all a webhook's, may quote the values. */
export function refusalOf(error: ApiError): Obstacle {
  if (error.status === 404)
    return { reason: "NamespaceMissing", message: "the Secret's namespace does not exist" };
  const [, right] = /cannot (\w+ resource "(?!secrets")\w+")/.exec(error.message) ?? [];
  if (error.status === 403 && right)
    return {
      reason: "RoleIncomplete",
      message: `the operator's role cannot ${right}; give it the rules of the chart`,
    };
  const fields = error.causes
    .filter(({ field, reason }) => /^(data|metadata|type)\b/.test(field) && /^FieldValue\w+$/.test(reason))
    .map(({ field, reason }) => `${field} is ${reason === "FieldValueRequired" ? "required" : "not valid"}`);
  const cause =
    CAUSES.find(([pattern]) => pattern.test(error.message))?.[1] ?? [...new Set(fields)].join(", ");
  return {
    reason: "SecretRefused",
    message: `the API server refuses the Secret: ${cause || `HTTP status ${error.status}`}`,
  };
}
