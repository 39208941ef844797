// Rules as one place declares them, with their references followed offline.
import { identityKey, identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { API_KIND } from "./api.ts";
import {
  COMPUTE_GROUP,
  IAM_GROUP,
  isComputeFirewall,
  isProjectId,
  networkPath,
  parseNetwork,
  referentOf,
  resourceName,
  statedProject,
  type Network,
  type Referent,
} from "./names.ts";
import { readRule, unresolvedAccount, type ReadRule } from "./read-rule.ts";

export interface DeclaredRule extends ReadRule {
  readonly network: string;
  readonly project: string | undefined;
  /** A source states the project's id, so the network is the same one wherever it is named. */
  readonly isAnchored: boolean;
}

/** Reads rules, taking namespaces, networks and accounts from the objects that are applied beside them. */
export function readDeclared(rules: readonly Sourced[], beside: readonly Sourced[]): DeclaredRule[] {
  const index = new Map<string, ValueMap>();
  for (const { object } of beside) {
    const identity = identityOf(object);
    index.set(identityKey(identity.kind === "Namespace" ? { ...identity, namespace: "" } : identity), object);
  }
  const find = (group: string, kind: string, referent: Referent): ValueMap | undefined =>
    index.get(identityKey({ ...referent, group, kind }));
  const stated = (object: ValueMap): string | undefined =>
    statedProject(object, find("", "Namespace", { namespace: "", name: identityOf(object).namespace }));
  const projectOf = (object: ValueMap): string | undefined =>
    stated(object) ?? (identityOf(object).namespace || undefined);
  const accountOf = (referent: Referent): string => {
    const account = find(IAM_GROUP, "IAMServiceAccount", referent);
    const project = account && projectOf(account);
    return account && project ? emailOf(resourceName(account), project) : unresolvedAccount(referent);
  };
  const networkOf = (object: ValueMap): Network => {
    const reference = valueAt(object, "spec", "networkRef");
    const referent = referentOf(reference, object);
    if (!referent) return parseNetwork(stringAt(reference, "external") ?? "");
    const network = find(COMPUTE_GROUP, "ComputeNetwork", referent);
    return network
      ? { name: resourceName(network), project: stated(network) }
      : { name: referent.name, project: undefined };
  };
  return rules.map((source) => {
    const { name, project: ofNetwork } = networkOf(source.object);
    const [written, read] = [ofNetwork ?? stated(source.object), readRule(source, accountOf)];
    const project = ofNetwork ?? projectOf(source.object);
    const own = stated(source.object);
    const isForeign =
      isComputeFirewall(source.object) &&
      [own, ofNetwork].every((id) => id && isProjectId(id)) &&
      own !== ofNetwork;
    return {
      ...read,
      flaws: isForeign ? [...read.flaws, foreignNetwork(own ?? "", ofNetwork ?? "")] : read.flaws,
      network: networkPath({ project, name }),
      project,
      isAnchored: written !== undefined && isProjectId(written) && !name.startsWith("<"),
    };
  });
}

function emailOf(name: string, project: string): string {
  return `${name}@${project.split(":").toReversed().join(".")}.iam.gserviceaccount.com`;
}

export function foreignNetwork(project: string, ofNetwork: string): ReadRule["flaws"][number] {
  return {
    kind: "invalid-rule",
    path: ["spec", "networkRef"],
    message: `the rule is in project ${project}, but its network is in ${ofNetwork}`,
    hint: "a rule belongs to its network's project: with Shared VPC, set the project-id annotation to the host project",
  };
}

export function isListed({ source }: DeclaredRule): boolean {
  return source.object.kind === API_KIND;
}
