import { isOfKinds, type Extent } from "../core/extent.ts";
import type { Severity } from "../core/finding.ts";
import type { ValueMap } from "../core/value.ts";
import type { RuleInfo } from "./rule.ts";

/** A feature in its registry. Rows are data, so that a feature is loaded only when its files or kinds appear. */
export interface Row<Feature> {
  /** The name of its folder. */
  readonly id: string;
  /** The objects and fields that decide its answers. A gap that overlaps no row's is harmless. */
  readonly reads?: readonly Extent[];
  /** The kinds that it is loaded for, where it reads others only beside these. */
  readonly loadsFor?: readonly Extent[];
  /** Set for a feature that has something to say of any object, and so is always loaded. */
  readonly isAlwaysLoaded?: boolean;
  /** The words for why a root is not complete, by rule, where the rule's id would not do. */
  readonly reasons?: Readonly<Record<string, string>>;
  /** Pairs of rules that can find one mistake at one place. The more severe is kept; of equals, the first, which says more. */
  readonly echoes?: readonly Echo[];
  /** Rules that released baselines hold at a lower severity, each with the one that such an entry accepts. */
  readonly raised?: Readonly<Record<string, Severity>>;
  load(): Promise<Feature>;
  /** Every rule that it can report. It is apart from `load`, since most runs never need these texts. */
  rules(): Promise<readonly RuleInfo[]>;
}

export type Echo = readonly [RegExp, RegExp];

/** Whether some of the objects are of a kind that a row reads. */
export function isNeeded(
  row: Pick<Row<unknown>, "reads" | "loadsFor" | "isAlwaysLoaded">,
  objects: readonly { readonly object: ValueMap }[],
): boolean {
  const { reads = [], loadsFor = reads, isAlwaysLoaded = false } = row;
  return isAlwaysLoaded || objects.some(({ object }) => isOfKinds(object, loadsFor));
}
