// Go's instants, time zones and durations.
import { goError } from "../failure.ts";

export const SECOND = 1_000_000_000n;

export interface Instant {
  /** Since 1970. */
  readonly nanos: bigint;
  /** Seconds east of Greenwich. */
  readonly offset: number;
  /** The zone's abbreviation. Undefined when it has one that we do not know; empty when it has none. */
  readonly zone: string | undefined;
}

/** The controllers' containers have no time zone, so their local time is UTC. */
export function inUtc(nanos: bigint): Instant {
  return { nanos, offset: 0, zone: "UTC" };
}

/** What a failed `toDate` gives: the start of the year 1. */
export const ZERO_TIME = inUtc(-62_135_596_800n * SECOND);

export function fractionOf(nanos: bigint): bigint {
  return ((nanos % SECOND) + SECOND) % SECOND;
}

export function secondsOf(nanos: bigint): bigint {
  return (nanos - fractionOf(nanos)) / SECOND;
}

/** A date whose UTC fields show the instant's wall clock. */
export function wallClock({ nanos, offset }: Instant): Date {
  const date = new Date((Number(secondsOf(nanos)) + offset) * 1000);
  if (Number.isNaN(date.getTime()))
    throw goError("the time is out of range", "pass seconds since 1970, not a smaller unit");
  return date;
}

export function dayOfYear(date: Date): number {
  return (date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000 + 1;
}

/** Sprig takes a name that is no zone for UTC. */
export function inZone(nanos: bigint, timeZone: string): Instant {
  if (["", "UTC", "Local"].includes(timeZone) || !/^[A-Z]/.test(timeZone)) return inUtc(nanos);
  const date = wallClock(inUtc(nanos));
  try {
    const written = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(date);
    const [, sign = "+", hours = 0, minutes = 0, seconds = 0] =
      /GMT([-+])(\d+):(\d+)(?::(\d+))?/.exec(written) ?? [];
    return { nanos, offset: Number(sign + (+hours * 3600 + +minutes * 60 + +seconds)) || 0, zone: undefined };
  } catch (error) {
    if (error instanceof RangeError) return inUtc(nanos);
    throw error;
  }
}

function decimal(count: bigint, unit: bigint): string {
  return `${count / unit}.${String((count % unit) + unit).slice(1)}`.replace(/\.?0*$/, "");
}

/** As Go prints one: `1h2m0.5s`. */
export function formatDuration(nanos: bigint): string {
  if (nanos < 0n) return `-${formatDuration(-nanos)}`;
  if (nanos < 1000n) return nanos === 0n ? "0s" : `${nanos}ns`;
  if (nanos < 1_000_000n) return `${decimal(nanos, 1000n)}\xc2\xb5s`;
  if (nanos < SECOND) return `${decimal(nanos, 1_000_000n)}ms`;
  const minutes = nanos / (60n * SECOND);
  return `${minutes >= 60n ? `${minutes / 60n}h` : ""}${minutes > 0n ? `${minutes % 60n}m` : ""}${decimal(nanos % (60n * SECOND), SECOND)}s`;
}
