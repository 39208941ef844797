import type { Finding } from "../../core/finding.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import type { LabelSelector } from "../../core/selector.ts";
import { factsOf, type Fact, type Rendered } from "../../model/rendered.ts";

/** A string that knows where it was written. */
export type Word = Sourced<string>;

/** What a variable file of the RBAC module and an `Access` object both say, with defaults filled in. */
export interface AccessModel {
  readonly form: "variables" | "Access";
  readonly roles: readonly AccessRole[];
  readonly serviceAccounts: readonly ServiceAccount[];
  readonly users: readonly User[];
  readonly bindings: readonly AccessBinding[];
  readonly kubeconfig: KubeconfigSettings;
}

/** After an error the model holds what could be read: enough to find more mistakes, not to build. */
export interface ReadAccess {
  readonly model: AccessModel;
  readonly findings: readonly Finding[];
}

export interface AccessEntry {
  readonly origin: Origin;
  /** Maps with `labels` and `annotations`. A later one overrides an earlier one, key by key. */
  readonly metadata: readonly Sourced[];
}

/** The namespaces that are listed, and those that the selector matches. */
export interface AccessScope {
  readonly namespaces: readonly Word[];
  readonly selector?: Sourced<LabelSelector>;
}

export interface AccessRole extends AccessEntry {
  readonly name: Word;
  /** Absent for a ClusterRole. */
  readonly scope?: AccessScope;
  /** As Kubernetes spells them. */
  readonly rules: readonly Sourced[];
  readonly aggregationRule?: Sourced;
}

export interface ServiceAccount extends AccessEntry {
  readonly name: Word;
  readonly namespace: Word;
  readonly automountServiceAccountToken?: boolean;
  /** The name of the Secret with its long-lived token, if it has one. */
  readonly tokenSecret?: string;
}

export interface User {
  /** Names the user's folder and kubeconfig entries: `<name>-<group>` in a variable file, else the name. */
  readonly id: string;
  readonly name: string;
  /** The organisations of the certificate. They make no binding. */
  readonly groups: readonly string[];
  readonly certificate: boolean;
  readonly origin: Origin;
}

export type AccessSubject = Sourced<{
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  readonly apiGroup?: string;
}>;

export interface RoleReference {
  readonly kind: "Role" | "ClusterRole";
  readonly name: Word;
}

/** Stands for one object per namespace and role. */
export interface AccessBinding extends AccessEntry {
  /** Absent for a ClusterRoleBinding. */
  readonly scope?: AccessScope;
  /** An exact name, or the part that follows the role's name. */
  readonly naming: { readonly exact: boolean; readonly text: Word };
  readonly roles: readonly RoleReference[];
  readonly subjects: readonly AccessSubject[];
}

/** The module's `k8s_*` variables and `output_files_path`. Only issuing credentials needs them. */
export interface KubeconfigSettings {
  readonly server?: string;
  readonly clusterName?: string;
  /** Base64, as a kubeconfig holds it. */
  readonly certificateAuthorityData?: string;
  /** The administrator's own kubeconfig, its context, and whether that connection skips verification. */
  readonly configPath?: string;
  readonly configContext?: string;
  readonly insecure?: boolean;
  readonly outputPath?: string;
}

export function tokenSecretName(account: string): string {
  return `${account}-token-secret`;
}

/** An access file, with its selectors resolved. */
export interface AccessFact extends Fact {
  readonly kind: "access";
  readonly model: AccessModel;
}

/** The access files among the sources, with their users and accounts. */
export function accessModelsOf(sources: readonly Rendered[]): AccessModel[] {
  return factsOf<AccessFact>("access", sources).map(({ model }) => model);
}
