// What an audit cannot vouch for.
import { extentOf, overlap } from "../../core/extent.ts";
import type { Sourced } from "../../core/origin.ts";
import type { LoadedFleet } from "../../model/features.ts";
import type { Gap } from "../../model/gap.ts";
import { gapsOf } from "../../model/rendered.ts";
import { because, type Verdict } from "../../model/verdict.ts";
import { coverageOf, withDeployers } from "../gaps.ts";

/**
 * The gaps that could hold a policy, or what places one. They are those of the roots as they were read: what delivery
 * leaves open, such as a template or a placement, an audit finds out on each cluster.
 */
export function policyGaps({ features, findings, sent }: LoadedFleet): readonly Gap[] {
  const policies = features.evaluators.flatMap(({ reads = [] }) => reads);
  const gaps = [{ findings, gaps: [] }, ...sent.map(({ root }) => root)].flatMap(gapsOf);
  return coverageOf(gaps, withDeployers(policies, features)).gaps;
}

/** Why a verdict on these very objects cannot stand. A gap that names no object only may hide further ones. */
export function gapsWithin(sources: readonly Sourced[], gaps: readonly Gap[]): Verdict[] {
  const extents = sources.map(({ object }) => extentOf(object));
  return gaps
    .filter(({ mayHide }) =>
      overlap(
        mayHide.filter(({ name }) => name !== undefined),
        extents,
      ),
    )
    .map((gap) =>
      because("unknown", gap, {
        message: `part of the policy or its placement is not known: ${gap.message}`,
        hint: gap.hint,
      }),
    );
}
