// What a source says of an object's life on a cluster, beside what the object is. Only `apply` acts on it.
import type { Path } from "./value.ts";

export interface Lifecycle {
  /** The source's own name for what makes the object, in steps joined by dots. A `LetGo` refers to it. */
  readonly address?: string;
  /** The fields that are set at creation only. The empty path stands for all. */
  readonly ignored?: readonly Path[];
  /** The setting that forbids deleting the object. */
  readonly keptBy?: string;
  /** Such a setting that this source cannot show, so that its absence lifts nothing. */
  readonly mayBeKeptBy?: string;
  readonly connection?: SourceConnection;
  /** Why the above cannot be trusted. */
  readonly mistake?: Readonly<Record<"rule" | "message" | "hint", string>>;
}

/** How a source means to reach an object's cluster. Apart from its name it may be secret: never show it. */
export interface SourceConnection {
  readonly name: string;
  /** Connections of one family are meant for one cluster, though their settings may be spelt differently. */
  readonly family: string;
  /** Equal for connections that are set up alike. */
  readonly setup: string;
  /** The settings that name a cluster outright, where their values are known. */
  readonly landmarks: ReadonlyMap<string, string>;
}

/** Objects that a source does not give, and that must not be deleted for it. */
export interface LetGo {
  /** That of a `Lifecycle`, or its first steps. */
  readonly address: string;
  /** Their kind, if it is known. */
  readonly kind?: string;
  /** They stay let go when the source stops saying so. */
  readonly isForGood: boolean;
  readonly reason: string;
}

export function mayLeadApart(a: SourceConnection, b: SourceConnection): boolean {
  if (a.family !== b.family) return a.setup !== b.setup;
  return [...a.landmarks].some(([key, value]) => (b.landmarks.get(key) ?? value) !== value);
}

export function coversAddress({ address }: LetGo, other: string): boolean {
  return other === address || other.startsWith(`${address}.`);
}
