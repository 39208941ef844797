// A client certificate names its groups, and Kubernetes cannot revoke one.
import { groupBy } from "../../../core/groups.ts";
import type { User } from "../../../apis/rbac/access-model.ts";
import type { Rbac } from "../../../apis/rbac/model.ts";
import { effectivePermissions, type EffectivePermission } from "../../../apis/rbac/permissions.ts";
import { group, MASTERS, user } from "../../../apis/rbac/subjects.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { on, type Cause } from "../../../engine/diff/blame.ts";
import type { Gap } from "../../../engine/diff/blind-spots.ts";
import { inputsOf } from "../../../engine/diff/changed-files.ts";
import type { Draft } from "../../../engine/diff/draft.ts";
import { headline, linesFor } from "./permission-words.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import type { Scene } from "../../../engine/diff/scene.ts";
import { both, opposite, type Both, type SideName } from "../../../engine/diff/sides.ts";

/** What one side's certificates say of a user, and the other side's do not. */
interface CertificateEdit {
  readonly side: SideName;
  readonly name: string;
  readonly groups: readonly string[];
  /** The other side has no certificate for the user at all. */
  readonly isWhole: boolean;
  readonly at: Cause;
  readonly roots: ReadonlySet<string>;
}

export function certificateEdits(fleets: Both<Fleet>, gaps: readonly Gap[]): CertificateEdit[] {
  const users = both((side) =>
    fleets[side].accessModels.flatMap((model) => model.users).filter(({ certificate }) => certificate),
  );
  const unreadable = new Set(gaps.map(({ finding }) => finding.file));
  const fileOf = ({ origin }: User): string => origin([]).file;
  const files = both((side) => new Set(users[side].map(fileOf)));
  return (["base", "head"] as const).flatMap((side) => {
    const others = groupBy(users[opposite(side)], ({ name }) => name);
    return users[side].flatMap((own) => {
      const file = fileOf(own);
      // Each file may be another environment, but one that is new or gone may have been renamed.
      const isKin = (other: User): boolean => fileOf(other) === file || !files[side].has(fileOf(other));
      const versions = (others.get(own.name) ?? []).filter(isKin);
      const groups = own.groups.filter((name) => !versions.some((other) => other.groups.includes(name)));
      if ((side === "base" && unreadable.has(file)) || (versions.length > 0 && groups.length === 0))
        return [];
      const roots = new Set(
        fleets[side].roots.filter((root) => inputsOf(root).includes(file)).map(({ path }) => path),
      );
      return {
        side,
        name: own.name,
        groups,
        isWhole: versions.length === 0,
        at: on(side, own.origin([])),
        roots,
      };
    });
  });
}

const CANNOT_REVOKE = "Kubernetes cannot revoke a certificate";

/** Said wherever the user's groups hold nothing, so that the edit is still listed. */
export function describeEdit({ side, name, groups, isWhole, at }: CertificateEdit): Draft {
  const what = isWhole ? "a certificate" : `the group ${groups.join(", ")} in a certificate`;
  return {
    area: "object",
    effect: "changed",
    severity: "low",
    subject: user(name).id,
    message: `User ${name} is ${side === "head" ? "now" : "no longer"} to be issued ${what}`,
    at,
    details:
      side === "base" ? [{ message: `${CANNOT_REVOKE}: one that was issued works until it expires` }] : [],
  };
}

export function certificateAccess(edit: CertificateEdit, scene: Scene, { live }: States): Draft[] {
  const { side, name, groups, isWhole, at, roots } = edit;
  if (!scene[side].objects.some(({ root }) => roots.has(root))) return [];
  const subject = user(name).id;
  const ids = [...groups.map((each) => group(each).id), ...(isWhole && side === "base" ? [subject] : [])];
  const held = heldBy(ids, live.rbac);
  const lines = linesFor(held);
  if (lines.length === 0) return [];
  const through = [...new Set(held.map((each) => each.subject.id.replace("/", " ")))].join(", ");
  const common = { area: "access", subject, at } as const;
  const details = lines.map(({ text }) => ({ message: text }));
  if (side === "head") {
    const message = `User ${name} gains ${headline(lines, held)}, by a certificate for ${through}`;
    return [{ ...common, effect: "gained", severity: lines[0]?.level ?? "low", message, details }];
  }
  const hint = groups.includes(MASTERS)
    ? "rotate the cluster's certificate authority: nothing else stops this group"
    : `remove the bindings of ${through}, and give those who stay a new group and new certificates`;
  const why = { message: `not revoked: ${CANNOT_REVOKE}, and this one stands for ${through}` };
  const message = `User ${name} keeps ${headline(lines, held)}`;
  return [{ ...common, effect: "retained", severity: "high", message, details: [why, ...details], hint }];
}

function heldBy(ids: readonly string[], { bySubject }: Rbac): EffectivePermission[] {
  return effectivePermissions(ids.flatMap((id) => [...(bySubject.get(id)?.values() ?? [])].flat()));
}
