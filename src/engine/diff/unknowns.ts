// What changed and could not be evaluated, beyond single objects and policies.
import { posix } from "node:path";
import { groupBy } from "../../core/groups.ts";
import { describeObject, identityOf } from "../../core/identity.ts";
import { holdsTemplate } from "../../model/placed.ts";
import { sameValue } from "../../core/value.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import { CONFIG_NAME } from "../discover/file-types.ts";
import type { Fleet, Root } from "../../model/fleet.ts";
import { on, type Blame, type Cause } from "./blame.ts";
import { renderingGaps, type Gap } from "./blind-spots.ts";
import { textOf } from "./changed-files.ts";
import type { Draft } from "./draft.ts";
import type { Scene } from "./scene.ts";
import { both, type Both, type Side, type SideName } from "./sides.ts";

export function unknown(subject: string, at: Cause, message: string, rest: Partial<Draft> = {}): Draft {
  return { area: "object", effect: "unknown", severity: "medium", subject, at, message, ...rest };
}

/** The clusters that a root's objects reach on either side, or would if it could be read. */
export function reachOf(root: Root | undefined, scenes: readonly Scene[]): string[] {
  const reaches = ({ objects, gaps }: Scene["head"]): boolean =>
    objects.some((placed) => placed.root === root?.path) ||
    gaps.some((gap) => root?.findings.includes(gap) || root?.unknowns.includes(gap));
  return scenes
    .filter(({ base, head }) => !root || reaches(base) || reaches(head))
    .flatMap(({ clusters }) => clusters);
}

/** Roots that one side cannot read in full; and roots that neither can, whose files or clusters changed. */
export function unreadRoots(
  fleets: Both<Fleet>,
  own: Both<readonly Gap[]>,
  scenes: readonly Scene[],
  blame: Blame,
): Draft[] {
  const byRoot = (gaps: readonly Gap[]): [Gap, ...Gap[]][] => [
    ...groupBy(gaps, ({ root }) => root?.path ?? "").values(),
  ];
  const describe = (side: SideName, gaps: readonly [Gap, ...Gap[]], message: string, at?: Cause): Draft => {
    const [{ root, finding }] = gaps;
    const subject = root?.path ?? finding.file;
    return unknown(subject, at ?? on(side, finding), `${subject} ${message}`, {
      severity: side === "head" && gaps.some((gap) => gap.finding.severity === "error") ? "high" : "medium",
      details: gaps.map((gap) => ({ message: gap.finding.message, at: on(side, gap.finding) })),
      hint: side === "head" ? finding.hint : undefined,
      clusters: reachOf(root, scenes),
    });
  };
  const told = new Set([...own.base, ...own.head].map(({ root }) => root?.path));
  const lasting = byRoot(renderingGaps(fleets.head)).flatMap((gaps) => {
    const [{ root }] = gaps;
    if (told.has(root?.path)) return [];
    // Loose files do not depend on one another.
    const edited = blame
      .changedInputs(root?.path ?? "")
      .find((file) => root?.kind !== "manifests" || gaps.some(({ finding }) => finding.file === file));
    const at = edited
      ? blame.firstEdit(edited)
      : !root || isResent(root, gaps, scenes)
        ? blame.inConfig([root?.path ?? ""])
        : undefined;
    return at ? describe("head", gaps, "changed, and part of it cannot be evaluated on either side", at) : [];
  });
  return [
    ...byRoot(own.head).map((gaps) =>
      describe("head", gaps, "cannot be read in full after this change, so more may change than is listed"),
    ),
    ...byRoot(own.base).map((gaps) =>
      describe("base", gaps, "could not be read in full before this change, so what it held then is unknown"),
    ),
    ...lasting,
  ];
}

/** Whether it reaches some cluster on one side only. */
function isResent(root: Root, [{ finding }]: readonly [Gap, ...Gap[]], scenes: readonly Scene[]): boolean {
  const reaches = ({ gaps }: Scene["head"]): boolean =>
    gaps.some(({ file, rule }) => file === finding.file && rule === finding.rule);
  return root.status !== "complete" && scenes.some(({ base, head }) => reaches(base) !== reaches(head));
}

const MAY_BE_DEPLOYED = /^(templates that|symbolic links|other Git|variable files)/;

/** Changed files that no source reads, yet that some other tool may deploy. */
export function skippedSources(files: readonly string[], sides: Both<Side>, blame: Blame): Draft[] {
  const skipped = Object.values(sides)
    .flatMap(({ fleet }) => fleet.skipped)
    .filter(({ reason }) => MAY_BE_DEPLOYED.test(reason));
  const reasons = new Map(skipped.flatMap(({ reason, files: paths }) => paths.map((path) => [path, reason])));
  const reasonFor = (path: string): string | undefined => {
    const isChart = Object.values(sides).some(
      (side) => textOf(side, posix.join(path, "Chart.yaml")) !== undefined,
    );
    return (
      reasons.get(path) ??
      (isChart ? "Helm charts" : /^\.*$/.test(path) ? undefined : reasonFor(posix.dirname(path)))
    );
  };
  return files.flatMap((file) => {
    const isConfig = posix.basename(file) === CONFIG_NAME;
    const reason = isConfig ? `configs of other folders; add -f ${posix.dirname(file)}` : reasonFor(file);
    return reason
      ? unknown(
          file,
          blame.firstEdit(file),
          `${file} changed, and is among the files that are not read: ${reason}`,
          { severity: isConfig ? "medium" : "low" },
        )
      : [];
  });
}

/** A template that did not change may still read something that did: an object, or its cluster's labels. */
export function templateInputs(fleets: Both<Fleet>, scenes: readonly Scene[], blame: Blame): Draft[] {
  const edited = scenes.flatMap((scene) =>
    scene.pairs.flatMap(({ base, head }) => {
      const [side, source] = head[0] ? (["head", head[0]] as const) : (["base", base[0]] as const);
      const isData =
        source?.intent === "applied" && /^(ConfigMap|Secret)$/.test(identityOf(source.object).kind);
      return isData ? { source, scene, side, quoted: `"${identityOf(source.object).name}"` } : [];
    }),
  );
  const labels = both(
    (side) => new Map(fleets[side].clusters?.map((cluster) => [cluster.name, cluster.labels])),
  );
  return scenes.flatMap((scene) => {
    const relabelled = scene.clusters.filter(
      (name) => !sameValue(labels.base.get(name), labels.head.get(name)),
    );
    const staying = scene.head.deliveries.filter(({ policy }) => !scene.moves.has(policy.name));
    return staying.flatMap(({ policy }) => {
      const templates = contentsOf(policy).filter(({ hasTemplates }) => hasTemplates);
      const reads = (text: string): boolean =>
        templates.some(({ object }) => holdsTemplate(object, new RegExp(text.replaceAll(/[^\w"]/g, "."))));
      const say = (what: string, at: Cause | undefined, rest: Partial<Draft>): Draft[] =>
        at
          ? [
              unknown(
                policy.name,
                at,
                `Policy ${policy.name} has a template that reads ${what}, which changed`,
                { area: "policy", label: scene.label, ...rest },
              ),
            ]
          : [];
      return [
        ...(relabelled.length > 0 && reads("ManagedClusterLabels")
          ? say("the cluster's labels", blame.inConfig(relabelled), { clusters: relabelled })
          : []),
        ...(templates.length > 0 ? edited : [])
          .filter(({ quoted }) => reads(quoted))
          .flatMap(({ source, side, scene: own }) =>
            say(describeObject(source.object), own.causeOf(side, [{ source, path: [] }]), {
              clusters: scene.clusters,
            }),
          ),
      ];
    });
  });
}
