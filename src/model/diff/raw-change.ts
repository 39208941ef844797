import type { Extent } from "../../core/extent.ts";
import type { Related } from "../results/check.ts";
import type { Change } from "../results/diff.ts";
import type { SidePosition } from "./sides.ts";

export interface Detail extends Omit<Related, "file" | "line" | "column"> {
  readonly at?: SidePosition;
}

/** A change as a feature finds it, at one place. */
export interface RawChange extends Pick<
  Change,
  "area" | "effect" | "severity" | "subject" | "message" | "hint" | "fields"
> {
  readonly at: SidePosition;
  /** For a change in or to a gap. The engine then sets its severity. */
  readonly mayHide?: readonly Extent[];
  readonly details?: readonly Detail[];
  readonly chain?: readonly (Omit<NonNullable<Change["chain"]>[number], "file" | "line" | "column"> & {
    at?: SidePosition;
  })[];
  readonly clusters?: readonly string[];
  /** Names the place where there are no clusters to name. */
  readonly label?: string;
}

export function unknownChange(
  subject: string,
  at: SidePosition,
  message: string,
  rest: Partial<RawChange> = {},
): RawChange {
  return { area: "object", effect: "unknown", severity: "medium", subject, at, message, ...rest };
}
