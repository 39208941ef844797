// Edits to fleetward.yaml, and to where things lie, that no object shows.
import { startOf } from "../../core/origin.ts";
import { fieldChanges } from "../../core/field-diff.ts";
import type { Cluster, Fleet, Waiver } from "../../model/fleet.ts";
import { on, type Blame } from "./blame.ts";
import type { Draft } from "./draft.ts";
import { isInventoryOneSided } from "./places.ts";
import { kinOf } from "./selector-places.ts";
import { both, opposite, type Both } from "./sides.ts";

const NO_FILE = on("head", startOf("fleetward.yaml"));

export function configChanges(fleets: Both<Fleet>, blame: Blame): Draft[] {
  const isUnread = Object.values(fleets).some(
    ({ clusters, findings }) => !clusters && findings.some(({ severity }) => severity === "error"),
  );
  if (isUnread) return [];
  if (!isInventoryOneSided(fleets))
    return [...clusterEdits(fleets, blame), ...waiverEdits(fleets), ...movedRoots(fleets, blame)];
  const at = blame.inConfig(["clusters"]) ?? NO_FILE;
  const message = `Only the ${fleets.head.clusters ? "head" : "base"} lists clusters, so both sides are compared by roots and selectors`;
  return [
    { area: "object", effect: "unknown", severity: "medium", subject: at.file, message, at },
    ...waiverEdits(fleets),
  ];
}

function clusterEdits(fleets: Both<Fleet>, blame: Blame): Draft[] {
  const byName = both((side) => new Map(fleets[side].clusters?.map((cluster) => [cluster.name, cluster])));
  const shown = (cluster: Cluster | undefined): Parameters<typeof fieldChanges>[0] => ({
    object: cluster
      ? {
          labels: cluster.labels,
          ...(cluster.kubeContext !== cluster.name && { context: cluster.kubeContext }),
        }
      : { labels: {} },
  });
  return [...new Set([...byName.head.keys(), ...byName.base.keys()])].flatMap((name): Draft[] => {
    const { base, head } = both((side) => byName[side].get(name));
    const fields = fieldChanges(shown(base), shown(head));
    if (base && head && fields.length === 0) return [];
    const [effect, what] = !base
      ? (["gained", "joins"] as const)
      : head
        ? (["changed", "changes in"] as const)
        : (["lost", "leaves"] as const);
    const details = head
      ? []
      : [
          {
            message:
              "what it loses is listed as if it were still synced; a detached cluster keeps everything",
          },
        ];
    const at = blame.inConfig([name]) ?? NO_FILE;
    return [
      {
        area: "object",
        effect,
        severity: "low",
        subject: `Cluster/${name}`,
        message: `Cluster ${name} ${what} the inventory`,
        at,
        fields,
        details,
        clusters: [name],
      },
    ];
  });
}

function waiverEdits(fleets: Both<Fleet>): Draft[] {
  const targetOf = ({ rule, object, file }: Waiver): string =>
    `${rule} for ${[object, file].filter(Boolean).join(" in ")}`;
  return (["head", "base"] as const).flatMap((side) => {
    const others = new Map(fleets[opposite(side)].waivers.map((waiver) => [targetOf(waiver), waiver.until]));
    return fleets[side].waivers
      .filter((waiver) =>
        side === "head" ? others.get(targetOf(waiver)) !== waiver.until : !others.has(targetOf(waiver)),
      )
      .map((waiver): Draft => ({
        area: "object",
        effect: "changed",
        severity: side === "head" ? "medium" : "low",
        subject: `Waiver/${waiver.rule}`,
        message: `The rule ${targetOf(waiver)} is ${side === "head" ? `now waived until ${waiver.until}` : "no longer waived"}`,
        at: on(side, waiver.origin([])),
      }));
  });
}

/** Without an inventory, a root's path is all that says where it is sent. */
function movedRoots(fleets: Both<Fleet>, blame: Blame): Draft[] {
  if (fleets.base.clusters || fleets.head.clusters) return [];
  return kinOf(fleets)
    .filter(({ base, head }) => base.length > 0 && head.length > 0 && base.join() !== head.join())
    .map(({ base, head }) => {
      const subject = head.find((path) => !base.includes(path)) ?? (head[0] as string);
      const [file] = [subject, ...base].flatMap((path) => blame.changedInputs(path));
      return {
        area: "object",
        effect: "changed",
        severity: "low",
        subject,
        message: `What was in ${base.join(" and ")} is now in ${head.join(" and ")}, and is taken to go to the same clusters`,
        at: file ? blame.firstEdit(file) : on("head", startOf(subject)),
      };
    });
}
