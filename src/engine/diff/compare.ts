// Runs every area over the two sides.
import { posix } from "node:path";
import { noticeSignals } from "../../adapters/early-exit.ts";
import { isComputeFirewall } from "../../apis/compute-firewall/names.ts";
import { isTerraformFile } from "../../sources/terraform/modules/file-names.ts";
import type { Fleet } from "../../model/fleet.ts";
import { accessChanges } from "../../analyses/rbac/changes/access.ts";
import type { Blame } from "./blame.ts";
import { seeingPast, type Gap } from "./blind-spots.ts";
import {
  certificateAccess,
  certificateEdits,
  describeEdit,
} from "../../analyses/rbac/changes/certificates.ts";
import { newChains } from "../../analyses/rbac/changes/chains.ts";
import { inputsOf } from "./changed-files.ts";
import { configChanges } from "./config.ts";
import type { Draft } from "./draft.ts";
import { refusedFirewallEdits } from "../../analyses/firewall/changes/fixed-fields.ts";
import { explainedByMoves, policyMoves } from "../../delivery/ocm/changes/moves.ts";
import { objectChanges } from "./objects.ts";
import { comparable, placesOf, unsentPlaces } from "./places.ts";
import { policyEdits, seenIn } from "../../delivery/ocm/changes/policy-edits.ts";
import { statesOf } from "../../apis/rbac/rollout-states.ts";
import { readerChanges } from "../../analyses/secrets/changes/readers.ts";
import { recipientChanges } from "../../analyses/secrets/changes/recipients.ts";
import { sceneMaker, type Scene } from "./scene.ts";
import { cloudRuleEdits, issuingEdits } from "./settings.ts";
import { both, type Both, type Side } from "./sides.ts";
import { templateInputs, unreadRoots } from "./unknowns.ts";

interface Comparison {
  readonly sides: Both<Side>;
  readonly changed: ReadonlySet<string>;
  readonly blame: Blame;
  /** Those that only one side has. */
  readonly gaps: Both<readonly Gap[]>;
}

export async function compareSides({ sides, changed, blame, gaps }: Comparison): Promise<Draft[]> {
  const loaded = both((side) => sides[side].fleet);
  const fleets = comparable(loaded);
  const [sceneAt, seePast] = [sceneMaker(fleets, blame), seeingPast(fleets, gaps)];
  const places = placesOf(fleets);
  const scenes = places.map(seePast).map(sceneAt);
  const unsent = unsentPlaces(fleets, places).map(seePast).map(sceneAt);
  // With its config unread, the head has no stores and no users at all.
  const isHeadLost = gaps.head.some(({ root }) => !root) && fleets.head.roots.length === 0;
  const [seen, explained] = [seenIn(scenes), explainedByMoves(scenes)];
  const certificates = isHeadLost ? [] : certificateEdits(fleets, gaps.head);
  const told = new Set<unknown>();

  const changesAt = (scene: Scene): Draft[] => {
    const states = statesOf(scene);
    const viaCertificates = certificates.flatMap((edit) =>
      certificateAccess(edit, scene, states).filter(() => told.add(edit)),
    );
    return here(scene, [
      ...(states.differ ? [...accessChanges(scene, states), ...newChains(scene, states)] : []),
      ...viaCertificates,
      ...readerChanges(scene, states),
      ...policyMoves(scene),
      ...policyEdits(scene, seen),
      ...objectChanges(scene, states, explained),
      ...refusedFirewallEdits(scene),
    ]);
  };
  const atPlaces: Draft[][] = [];
  for (const scene of scenes) {
    atPlaces.push(changesAt(scene));
    await noticeSignals();
  }
  return [
    ...atPlaces.flat(),
    ...unsent.flatMap((scene) =>
      here(scene, [...policyEdits(scene, seen), ...objectChanges(scene, undefined, explained)]),
    ),
    ...certificates.filter((edit) => !told.has(edit)).map(describeEdit),
    ...(isHeadLost ? [] : recipientChanges(fleets, changed)),
    ...(hasRules(fleets)
      ? (await import("../../analyses/firewall/changes/traffic.ts")).trafficChanges(fleets, {
          scenes,
          blame,
          gaps: gaps.head,
        })
      : []),
    ...cloudRuleEdits(fleets, blame),
    ...issuingEdits(fleets, blame),
    ...configChanges(loaded, blame),
    ...unreadRoots(fleets, gaps, scenes, blame),
    ...(hasTerraform(fleets)
      ? (await import("../../sources/terraform/changes/unevaluated.ts")).otherTerraform(sides, {
          scenes,
          changed,
          blame,
        })
      : []),
    ...templateInputs(fleets, scenes, blame),
  ];
}

function here({ clusters, label }: Scene, drafts: readonly Draft[]): Draft[] {
  return drafts.map((draft) => ({ clusters, label, ...draft }));
}

function hasTerraform({ base, head }: Both<Fleet>): boolean {
  return [...base.roots, ...head.roots].some((root) =>
    inputsOf(root).some((file) => isTerraformFile(posix.basename(file))),
  );
}

function hasRules({ base, head }: Both<Fleet>): boolean {
  return [base, head].some(
    ({ roots, destinations }) =>
      roots.some(({ cloud }) => cloud) ||
      destinations.some(({ objects }) => objects.some(({ object }) => isComputeFirewall(object))),
  );
}
