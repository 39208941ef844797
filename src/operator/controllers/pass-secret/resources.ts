import type { ObjectAddress } from "../../../adapters/kube/paths.ts";
import { GRANT_API_VERSION } from "../../../apis/pass-secret/grants.ts";
import { PASS_SECRET_GROUP } from "../../../apis/pass-secret/pass-secret.ts";
import type { NamespacedName } from "../../../core/identity.ts";

export const PASS_SECRETS = { apiVersion: `${PASS_SECRET_GROUP}/v1alpha1`, plural: "passsecrets" };
export const PASS_SECRET_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  plural: "customresourcedefinitions",
  name: `${PASS_SECRETS.plural}.${PASS_SECRET_GROUP}`,
};
export const GRANTS = { apiVersion: GRANT_API_VERSION, plural: "passsecretgrants" };
export const SECRETS = { apiVersion: "v1", plural: "secrets" };

export function secretAddress({ namespace, name }: NamespacedName): ObjectAddress {
  return { ...SECRETS, namespace, name };
}
