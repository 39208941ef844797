// How a ComputeFirewall names its rule, project, network and accounts.
import { identityOf } from "../../core/identity.ts";
import { stringAt, type Value, type ValueMap } from "../../core/value.ts";

export const COMPUTE_GROUP = "compute.cnrm.cloud.google.com";
export const IAM_GROUP = "iam.cnrm.cloud.google.com";
export const ANNOTATION = "cnrm.cloud.google.com/";
export const PROJECT_ID = `${ANNOTATION}project-id`;

export function isComputeFirewall(object: ValueMap): boolean {
  return object.kind === "ComputeFirewall" && identityOf(object).group === COMPUTE_GROUP;
}

/** The name in Google Cloud, of a rule, a network or an account. */
export function resourceName(object: ValueMap): string {
  return stringAt(object, "spec", "resourceID") || identityOf(object).name;
}

export function annotationOf(object: Value | undefined, key: string): string | undefined {
  return stringAt(object, "metadata", "annotations", key);
}

/** The project that an object or else its Namespace states. Without one, the namespace's name is the project. */
export function statedProject(object: ValueMap, namespace: Value | undefined): string | undefined {
  return annotationOf(object, PROJECT_ID) || annotationOf(namespace, PROJECT_ID) || undefined;
}

/** Older projects have a domain in front. Placeholders such as `PROJECT_ID` do not pass. */
export function isProjectId(text: string): boolean {
  return /^([a-z0-9][-a-z0-9.]*:)?[a-z0-9][-a-z0-9]*$/.test(text);
}

/** RFC 1035, as Compute requires of rules, networks and tags. */
export function isComputeName(text: string): boolean {
  return /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text);
}

export interface Network {
  readonly project: string | undefined;
  readonly name: string;
}

/** A URL, a path from `projects/` or `global/`, or a bare name. */
export function parseNetwork(text: string): Network {
  const [, project, name = text] =
    /(?:^|\/)(?:projects\/([^/]+)\/)?global\/networks\/([^/]+)$/.exec(text) ?? [];
  return { project, name };
}

export function networkPath({ project, name }: Network): string {
  return project ? `projects/${project}/global/networks/${name}` : name;
}

export interface Referent {
  readonly namespace: string;
  readonly name: string;
}

/** The object that a reference names; undefined for an `external` one. */
export function referentOf(reference: Value | undefined, referrer: ValueMap): Referent | undefined {
  const name = stringAt(reference, "name");
  const namespace = stringAt(reference, "namespace") || identityOf(referrer).namespace;
  return name ? { namespace, name } : undefined;
}

export const ACCOUNT_FIELDS = ["sourceServiceAccounts", "targetServiceAccounts"];
