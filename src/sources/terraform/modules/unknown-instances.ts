import { cloudOf } from "../../../apis/compute-firewall/cloud.ts";
import { extentOf } from "../../../core/extent.ts";
import { hasErrors } from "../../../core/finding.ts";
import { sensitivePaths } from "../../../core/sensitive.ts";
import { fingerprint } from "../../../core/value.ts";
import { basisOf, joinedBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import type { UnknownValue } from "../../../languages/hcl/values/value.ts";
import type { Unseen } from "../../../model/gap.ts";
import { combine, rendered, type Rendered } from "../../../model/rendered.ts";
import { settled } from "../resources/outcome.ts";
import type { Run } from "./run.ts";

/**
 * What an unknown `count` or `for_each` may hide, learnt by rendering one instance that stands for them all.
 * If that fails nothing is learnt, and it is no mistake: there may be no instance.
 */
export function unseenIn(
  run: Run,
  repetition: UnknownValue,
  renderAny: () => Rendered | undefined,
): Partial<Unseen> {
  const before = run.findings.length;
  try {
    const result = settled(renderAny() ?? rendered({}));
    if (hasErrors(run.findings.slice(before))) return {};
    const { objects, gaps } = combine([result, cloudOf(result) ?? {}]);
    // A rule's name may be a stand-in, and a path would say that the object is there.
    const extents = [
      ...objects.map(({ object }) =>
        object.apiVersion ? extentOf(object) : extentOf({ kind: object.kind ?? null }),
      ),
      ...gaps.flatMap(({ mayHide }) => mayHide.map((extent) => ({ ...extent, path: undefined }))),
    ];
    const contents = objects.map((source) =>
      sensitivePaths(source).length > 0 ? undefined : fingerprint(source.object),
    );
    return {
      mayHide: [...new Map(extents.map((extent) => [JSON.stringify(extent), extent])).values()],
      basis: joinedBasis([basisOf(repetition), ...contents, ...gaps.map(({ basis }) => basis)]),
    };
  } catch (error) {
    if (error instanceof HclError) return {};
    throw error;
  }
}
