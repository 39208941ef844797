import {
  UNEXPLAINED,
  type Comparison,
  type DestinationDiff,
  type Explained,
} from "../../model/diff/comparison.ts";
import { versionsPresent, type Both } from "../../model/diff/sides.ts";
import { holdsTemplate, type Placed } from "../../model/placed.ts";

export type Explainer = (versions: Both<Placed | undefined>) => Explained | "wholly";

/** Asks who tells the differences in an object by their meaning. The first feature that knows the object answers. */
export function explainerAt(
  place: DestinationDiff,
  deployers: readonly Comparison[],
  analyses: readonly Comparison[],
): Explainer {
  return (versions) => {
    const ask = (features: readonly Comparison[]): Explained | "wholly" | undefined =>
      features.reduce<ReturnType<typeof ask>>(
        (found, each) => found ?? each.explains?.(versions, place),
        undefined,
      );
    const told = ask(deployers);
    if (told) return told;
    const present = versionsPresent(versions);
    if (present.some(({ hasTemplates, object }) => hasTemplates && holdsTemplate(object, /\{\{/)))
      return { ...UNEXPLAINED, notEvaluated: "a template decides part of it" };
    return (present[0]?.intent === "applied" ? ask(analyses) : undefined) ?? UNEXPLAINED;
  };
}
