// A change as an area finds it, at one place; and how those of all places become the reported list.
import { groupBy } from "../../core/groups.ts";
import { byBytes } from "../../core/order.ts";
import { fingerprint, type Value } from "../../core/value.ts";
import { counted, someOf } from "../../core/words.ts";
import type { Related } from "../../model/results/check.ts";
import { LEVELS, type Change } from "../../model/results/diff.ts";
import type { Cluster } from "../../model/fleet.ts";
import { on, type Cause } from "./blame.ts";

export interface Detail extends Omit<Related, "file" | "line" | "column"> {
  readonly at?: Cause;
}

export interface Draft extends Pick<
  Change,
  "area" | "effect" | "severity" | "subject" | "message" | "hint" | "fields"
> {
  readonly at: Cause;
  readonly details?: readonly Detail[];
  readonly chain?: readonly (Omit<NonNullable<Change["chain"]>[number], "file" | "line" | "column"> & {
    at?: Cause;
  })[];
  readonly clusters?: readonly string[];
  /** Names the place where there are no clusters to name. */
  readonly label?: string;
}

const AREAS = ["access", "traffic", "secrets", "policy", "object"];
const EFFECTS = ["gained", "retained", "unknown", "changed", "lost"];

interface Wording {
  readonly inventory: readonly Cluster[];
  /** Spells a side's position for the user. */
  readonly locate: (at: Cause) => Cause;
}

/** Joins the drafts that say the same at different places, and puts the worst first. */
export function finish(drafts: readonly Draft[], { inventory, locate }: Wording): Change[] {
  const keyOf = ({ clusters: _clusters, label: _label, ...said }: Draft): string =>
    fingerprint(said as unknown as Value);
  const describe = describer(inventory);
  const changes = [...groupBy(drafts, keyOf).values()].map((same): Change => {
    const [{ area, effect, severity, subject, message, hint, at, details = [], chain, fields }] = same;
    const placed = <T extends { at?: Cause }>({ at: own, ...rest }: T): Omit<T, "at"> => ({
      ...(Object.fromEntries(Object.entries(rest).filter(([, text]) => text)) as Omit<T, "at">),
      ...(own && locate(on(own.side, own))),
    });
    return {
      area,
      effect,
      severity,
      subject,
      ...describe(same),
      message,
      ...locate(at),
      details: details.map(placed),
      ...(hint && { hint }),
      ...(chain && { chain: chain.map(placed) }),
      ...(fields && { fields: fields.map(withoutAbsent) }),
    };
  });
  return changes.toSorted(worstFirst);
}

function withoutAbsent<T extends object>(field: T): T {
  return Object.fromEntries(Object.entries(field).filter(([, value]) => value !== undefined)) as T;
}

function describer(
  inventory: readonly Cluster[],
): (same: readonly Draft[]) => Pick<Change, "clusters" | "where"> {
  const known = new Map<string, Pick<Change, "clusters" | "where">>();
  return (same) => {
    const names = new Set(same.flatMap(({ clusters = [] }) => clusters));
    if (names.size === 0)
      return { clusters: [], where: someOf([...new Set(same.flatMap(({ label }) => label || []))]) };
    const clusters = [...names].toSorted(byBytes);
    const described = known.get(clusters.join()) ?? {
      clusters,
      where: describeClusters(clusters, inventory),
    };
    known.set(clusters.join(), described);
    return described;
  };
}

/** `12 clusters (tier=gold): a, b, c and 9 more`, with a label only if exactly these clusters have it. */
function describeClusters(names: readonly string[], inventory: readonly Cluster[]): string {
  if (names.length === 1) return names.join();
  const chosen = new Set(names);
  if (chosen.size === inventory.length) return `all ${names.length} clusters`;
  const first = inventory.find(({ name }) => chosen.has(name));
  const label = Object.entries(first?.labels ?? {}).find(([key, value]) =>
    inventory.every(({ name, labels }) => chosen.has(name) === (labels[key] === value)),
  );
  return `${counted(names.length, "cluster")}${label ? ` (${label.join("=")})` : ""}: ${someOf(names)}`;
}

function worstFirst(a: Change, b: Change): number {
  return (
    LEVELS.indexOf(a.severity) - LEVELS.indexOf(b.severity) ||
    AREAS.indexOf(a.area) - AREAS.indexOf(b.area) ||
    EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect) ||
    Number(b.chain !== undefined) - Number(a.chain !== undefined) ||
    byBytes(a.file, b.file) ||
    a.line - b.line ||
    byBytes(a.subject, b.subject)
  );
}
