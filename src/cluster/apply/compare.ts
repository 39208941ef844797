// The preview of one object: what the cluster has, against what a dry run says that it would have.
import type { Discovery } from "../../adapters/kube/discovery.ts";
import { hasStatus } from "../../adapters/kube/errors.ts";
import { fieldChanges, type FieldChange } from "../../core/field-diff.ts";
import type { Problem } from "../../core/finding.ts";
import { identityOf, isDeleted } from "../../core/identity.ts";
import { sensitiveIn } from "../../core/masking.ts";
import { formatPath, listAt, mapAt, sameValue, stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { membershipOf, PART_OF, type Inventory } from "./inventory.ts";
import { hadHiddenValues, marked } from "./marks.ts";
import { failed, type Step } from "./model.ts";
import { CRD_KIND, groupKindOf } from "./order.ts";
import { content, handOver, ownFields } from "./ownership.ts";
import { servedAs } from "./prepare.ts";
import { immutableFields, immutableProblem } from "./refusals.ts";
import { trySuccessor, whyNotReplaced } from "./replace.ts";
import { takenFrom, type ApplySession } from "./session.ts";
import { isEstablished, shaped } from "./write.ts";

/** Lists that grant something, and whose absence from a source reads as granting nothing. */
const GRANTING: ReadonlyMap<string, readonly (readonly string[])[]> = new Map([
  [`Role.${RBAC_GROUP}`, [["rules"]]],
  [`ClusterRole.${RBAC_GROUP}`, [["rules"], ["aggregationRule", "clusterRoleSelectors"]]],
  [`RoleBinding.${RBAC_GROUP}`, [["subjects"]]],
  [`ClusterRoleBinding.${RBAC_GROUP}`, [["subjects"]]],
  [
    "NetworkPolicy.networking.k8s.io",
    [
      ["spec", "ingress"],
      ["spec", "egress"],
    ],
  ],
]);

/** What the cluster is like, and what earlier stages of the run will have done to it. */
interface Outlook {
  readonly session: ApplySession;
  readonly discovery: Discovery;
  readonly inventory?: Inventory;
  readonly newNamespaces: ReadonlySet<string>;
  /** The kinds whose CRD the run creates or changes. */
  readonly redefinedKinds: ReadonlySet<string>;
}

export async function compare(prepared: Step, outlook: Outlook): Promise<Step> {
  const { session, discovery, inventory, newNamespaces } = outlook;
  const { address, object } = prepared;
  const identity = identityOf(object);
  const anyVersion = discovery.resources.find(
    ({ group, kind }) => group === identity.group && kind === identity.kind,
  );
  if (!anyVersion || newNamespaces.has(identity.namespace)) return shaped(prepared, inventory?.id);
  const apiVersion = servedAs(discovery, identity) ? address.apiVersion : anyVersion.apiVersion;
  const live = await session.client.get({ ...address, apiVersion });
  // A run without an inventory must not take an object out of the one that it is in.
  const step = shaped({ ...prepared, live }, inventory?.id ?? membershipOf(live));
  const obstacle = obstacleTo(step, outlook);
  if (obstacle) return failed(step, obstacle);
  return live ? compareExisting(step, live, outlook) : tryNew(step, outlook);
}

function obstacleTo({ live }: Step, { inventory, session }: Outlook): Problem | undefined {
  if (isDeleted(live))
    return { rule: "apply/being-deleted", message: "it is being deleted", hint: "run again when it is gone" };
  const owner = stringAt(live, "metadata", "labels", PART_OF);
  if (!inventory || !owner || owner === inventory.id || session.options.forceConflicts) return undefined;
  return {
    rule: "apply/other-inventory",
    message: `it belongs to another inventory (${owner})`,
    hint: "remove it from one of the two sources; --force-conflicts moves it to this inventory",
  };
}

async function tryNew(step: Step, { session, redefinedKinds }: Outlook): Promise<Step> {
  if (!session.options.triesNewObjects || redefinedKinds.has(groupKindOf(step.object))) return step;
  try {
    return { ...step, notes: (await session.send(step, true)).notes };
  } catch (error) {
    // A role, account or class that it needs may come earlier in the run. A namespace would be known to.
    const mayComeEarlier =
      hasStatus(error, 403, 404) && /^(?!namespaces ).*(not found|was found)/.test((error as Error).message);
    if (!mayComeEarlier) throw error;
    return { ...step, notes: [`not tried in advance: ${(error as Error).message}`] };
  }
}

async function compareExisting(step: Step, live: ValueMap, outlook: Outlook): Promise<Step> {
  try {
    const { applied, notes: said } = await outlook.session.send(step, true);
    const notes = [...said, ...keptGrants(step.object, applied)];
    const { from } = handOver(applied);
    const isSame = sameValue(content(live), content(applied));
    const isOwned = from.length === 0 && sameValue(ownFields(live), ownFields(applied));
    if (isSame && isOwned) return settled({ ...step, notes });
    const taken =
      isSame && from.length === 0 ? ["only the ownership of fields changes"] : from.map(takenFrom);
    return { ...step, action: "changed", notes: [...notes, ...taken], changes: changesOf(step, applied) };
  } catch (error) {
    const fields = immutableFields(error);
    if (fields.length > 0) return planReplacement(step, fields, outlook.session);
    const isOldSchema =
      outlook.redefinedKinds.has(groupKindOf(step.object)) && hasStatus(error, 400, 404, 422, 500);
    if (!isOldSchema) throw error;
    const notes = ["not tried in advance, since its CRD changes first"];
    return { ...step, action: "changed", notes, changes: changesOf(step, overlaid(live, step.object)) };
  }
}

/** An apply leaves alone what it does not set, and "unchanged" must not pass for "grants only this". */
function keptGrants(sent: ValueMap, applied: ValueMap): string[] {
  if (sent.aggregationRule) return [];
  return (GRANTING.get(groupKindOf(sent)) ?? [])
    .filter((path) => !valueAt(sent, ...path) && listAt(applied, ...path).length > 0)
    .map((path) => `warning: the cluster keeps ${formatPath(path)} that the source does not set`);
}

/** A run that was killed may have left a CRD that is stored but not yet served. */
function settled(step: Step): Step {
  if (groupKindOf(step.object) !== CRD_KIND || isEstablished(step.live))
    return { ...step, action: "unchanged" };
  return { ...step, action: "changed", notes: [...step.notes, "it has yet to be established"] };
}

async function planReplacement(
  existing: Step,
  fields: readonly string[],
  session: ApplySession,
): Promise<Step> {
  const id = stringAt(existing.object, "metadata", "labels", PART_OF);
  const step = { ...existing, object: marked(existing.fresh ?? existing.object, existing, id) };
  const refusal = whyNotReplaced(step);
  if (!session.options.replace || refusal !== undefined) {
    // Without the server's word, each of its defaults would look removed.
    const changes = changesOf(existing, existing.object).filter(({ after }) => after !== undefined);
    return failed({ ...existing, changes }, immutableProblem(fields, refusal));
  }
  await trySuccessor(step, session);
  const notes = [`deleted and created again, since ${fields.join(" and ")} cannot change`];
  const changes = changesOf(step, step.object);
  if (changes.some(({ after }) => after === undefined))
    notes.push("defaults that are shown as removed come back");
  return { ...step, action: "replaced", notes, changes };
}

/** A guess at the result, for when the server will not give one. */
function overlaid(live: ValueMap, object: ValueMap): ValueMap {
  return { ...live, ...object, metadata: { ...mapAt(live, "metadata"), ...mapAt(object, "metadata") } };
}

function changesOf({ live = {}, source, object }: Step, after: ValueMap): FieldChange[] {
  if (!source) return [];
  const isHidden = sensitiveIn(source);
  const mayHaveBeenSensitive = source.mayHaveBeenSensitive && identityOf(object).group !== RBAC_GROUP;
  const hasMarks = source.hasHiddenValues || hadHiddenValues(live) || source.origin([]).isSensitive === true;
  const wasHidden: typeof isHidden = (value, path) =>
    hasMarks || (mayHaveBeenSensitive && typeof value === "string") || isHidden(value, path);
  return fieldChanges({ object: content(live), isHidden: wasHidden }, { object: content(after), isHidden });
}
