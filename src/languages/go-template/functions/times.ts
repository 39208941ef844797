import { MONTHS, WEEKDAYS } from "../../../core/calendar.ts";
import { parseDuration } from "../../../core/duration.ts";
import { goError, unknown } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { textOfBytes } from "../values/bytes.ts";
import {
  formatDuration,
  fractionOf,
  inUtc,
  inZone,
  SECOND,
  secondsOf,
  wallClock,
  ZERO_TIME,
  type Instant,
} from "../values/calendar.ts";
import { atoi } from "../values/cast.ts";
import { formatTime, parseTime, timeFieldsOf } from "../values/layouts.ts";
import {
  describe,
  goTypeOf,
  int64,
  integerOf,
  Sized,
  Struct,
  type GoFunction,
  type GoFunctions,
  type GoValue,
} from "../values/value.ts";
import { goFunction, unevaluatedMethods } from "./define.ts";

const [MINUTE, HOUR, DAY] = [60n * SECOND, 3600n * SECOND, 86_400n * SECOND];

class Time extends Struct {
  readonly instant: Instant;

  constructor(instant: Instant) {
    const text = (): string => formatTime(instant, "2006-01-02 15:04:05.999999999 -0700 MST");
    super("time.Time", { ...methodsOf(instant), String: goFunction([], text) }, text, () =>
      formatTime(instant, "2006-01-02T15:04:05.999999999Z07:00"),
    );
    this.instant = instant;
  }
}

function instantOf(value: GoValue): Instant {
  if (value instanceof Time) return value.instant;
  throw goError(`expected a time, but got ${describe(value)}`, "make one with now or toDate");
}

function nanosOf(duration: GoValue): bigint {
  const nanos = integerOf(duration);
  if (nanos === undefined)
    throw goError(`expected a duration, but got ${describe(duration)}`, "use dateModify");
  return nanos;
}

function methodsOf(instant: Instant): GoFunctions {
  const { nanos } = instant;
  const at = (moved: bigint): Time => new Time({ ...instant, nanos: moved });
  const field = (name: keyof ReturnType<typeof timeFieldsOf>): GoFunction =>
    goFunction([], () => BigInt(timeFieldsOf(instant)[name]));
  const against = (result: (gap: bigint) => GoValue): GoFunction =>
    goFunction(["any"], ([other]) => result(nanos - instantOf(other).nanos));
  return {
    Unix: goFunction([], () => int64(secondsOf(nanos))),
    UnixMilli: goFunction([], () => int64(nanos / 1_000_000n)),
    UnixMicro: goFunction([], () => int64(nanos / 1000n)),
    UnixNano: goFunction([], () => int64(nanos)),
    Format: goFunction(["string"], ([layout], run) => format(instant, layout, run)),
    UTC: goFunction([], () => new Time(inUtc(nanos))),
    Local: goFunction([], () => new Time(inUtc(nanos))),
    IsZero: goFunction([], () => nanos === ZERO_TIME.nanos),
    Year: field("year"),
    Month: goFunction([], () => namedNumber("time.Month", timeFieldsOf(instant).month, ["", ...MONTHS])),
    Weekday: goFunction([], () => namedNumber("time.Weekday", timeFieldsOf(instant).weekday, WEEKDAYS)),
    Day: field("day"),
    YearDay: field("yearDay"),
    Hour: field("hour"),
    Minute: field("minute"),
    Second: field("second"),
    Nanosecond: goFunction([], () => fractionOf(nanos)),
    Add: goFunction(["any"], ([duration]) => at(nanos + nanosOf(duration))),
    AddDate: goFunction(["int", "int", "int"], (amounts) =>
      at(nanos + calendarShift(instant, amounts.map(Number))),
    ),
    Sub: against(durationValue),
    Before: against((gap) => gap < 0n),
    After: against((gap) => gap > 0n),
    Equal: against((gap) => gap === 0n),
    Compare: against((gap) => BigInt(Math.sign(Number(gap)))),
    ...unevaluatedMethods("Round Truncate In Location IsDST GoString MarshalJSON MarshalText"),
  };
}

function calendarShift(instant: Instant, [years = 0, months = 0, days = 0]: readonly number[]): bigint {
  const date = wallClock(instant);
  const shift =
    new Date(date).setUTCFullYear(
      date.getUTCFullYear() + years,
      date.getUTCMonth() + months,
      date.getUTCDate() + days,
    ) - date.getTime();
  if (Number.isNaN(shift)) throw goError("the time is out of range", "pass years, months and days");
  return BigInt(shift) * 1_000_000n;
}

function namedNumber(type: string, value: number, names: readonly string[]): Sized {
  return new Sized(type, BigInt(value), {
    text: names[value] ?? "",
    methods: { String: goFunction([], () => names[value]) },
  });
}

/** A duration holds about 292 years, and a longer one is cut to that. */
function clamped(nanos: bigint): bigint {
  if (BigInt.asIntN(64, nanos) === nanos) return nanos;
  return nanos < 0n ? -(2n ** 63n) : 2n ** 63n - 1n;
}

function durationValue(gap: bigint): Sized {
  const nanos = clamped(gap);
  const inUnits = (unit: bigint): GoFunction =>
    goFunction([], () => Number(nanos / unit) + Number(nanos % unit) / Number(unit));
  const methods = {
    Hours: inUnits(HOUR),
    Minutes: inUnits(MINUTE),
    Seconds: inUnits(SECOND),
    Milliseconds: goFunction([], () => int64(nanos / 1_000_000n)),
    Microseconds: goFunction([], () => int64(nanos / 1000n)),
    Nanoseconds: goFunction([], () => int64(nanos)),
    String: goFunction([], () => formatDuration(nanos)),
    Abs: goFunction([], () => durationValue(nanos < 0n ? -nanos : nanos)),
    ...unevaluatedMethods("Round Truncate"),
  };
  return new Sized("time.Duration", nanos, { text: formatDuration(nanos), methods });
}

function now({ outside }: GoRun): bigint {
  if (!outside.now) throw unknown("the result depends on the time", "run audit, which has a clock");
  return BigInt(outside.now()) * 1_000_000n;
}

/** Sprig takes an integer for seconds since 1970, and whatever else is no time for the present. */
function timeOrNow(value: GoValue, run: GoRun): bigint {
  if (value instanceof Time) return value.instant.nanos;
  return ["int", "int64"].includes(goTypeOf(value)) ? nanosOf(value) * SECOND : now(run);
}

function format(instant: Instant, layout: string, run: GoRun): string {
  spendSteps(run, layout.length);
  return formatTime(instant, layout);
}

/** Making a zone's formatter is slow. */
const ZONE_STEPS = 500;

function formatInZone(layout: string, value: GoValue, zone: string, run: GoRun): string {
  spendSteps(run, ZONE_STEPS);
  return format(inZone(timeOrNow(value, run), zone), layout, run);
}

function durationIn(text: string): bigint | undefined {
  const milliseconds = parseDuration(textOfBytes(text));
  return milliseconds === undefined ? undefined : BigInt(Math.round(milliseconds * 1e6));
}

function modifier(isStrict: boolean): GoFunction {
  return goFunction(["string", "any"], ([change, time]) => {
    const [instant, shift] = [instantOf(time), durationIn(change)];
    if (shift === undefined && isStrict)
      throw goError("the text is not a duration", "write one such as -1h30m; days are no unit");
    return new Time({ ...instant, nanos: instant.nanos + (shift ?? 0n) });
  });
}

function dateReader(isStrict: boolean): GoFunction {
  return goFunction(["string", "string"], ([layout, text], run) => {
    spendSteps(run, 10 * layout.length);
    const instant = parseTime(layout, text);
    if (!instant && isStrict)
      throw goError(
        "the text does not fit the layout",
        "write the layout as 2006-01-02T15:04:05Z07:00 would look",
      );
    return new Time(instant ?? ZERO_TIME);
  });
}

const UNITS = Object.entries({ y: 365n * DAY, mo: 30n * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND });

function roundDuration(value: GoValue, run: GoRun): string {
  let nanos = goTypeOf(value) === "int64" ? nanosOf(value) : 0n;
  if (typeof value === "string") nanos = durationIn(value) ?? 0n;
  if (value instanceof Time) nanos = clamped(now(run) - value.instant.nanos);
  const size = nanos < 0n ? -nanos : nanos;
  const [name, unit] = UNITS.find(([, each]) => size > each) ?? [];
  return unit ? `${size / unit}${name}` : "0s";
}

const dateInZone = goFunction(["string", "any", "string"], ([layout, value, zone], run) =>
  formatInZone(layout, value, zone, run),
);

export const GO_TIME_FUNCTIONS: GoFunctions = {
  now: goFunction([], (_, run) => new Time(inUtc(now(run)))),
  date: goFunction(["string", "any"], ([layout, value], run) =>
    format(inUtc(timeOrNow(value, run)), layout, run),
  ),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: goFunction(["any"], ([value], run) => format(inUtc(timeOrNow(value, run)), "2006-01-02", run)),
  htmlDateInZone: goFunction(["any", "string"], ([value, zone], run) =>
    formatInZone("2006-01-02", value, zone, run),
  ),
  dateModify: modifier(false),
  date_modify: modifier(false),
  mustDateModify: modifier(true),
  must_date_modify: modifier(true),
  toDate: dateReader(false),
  mustToDate: dateReader(true),
  unixEpoch: goFunction(["any"], ([time]) => String(secondsOf(instantOf(time).nanos))),
  ago: goFunction(["any"], ([value], run) =>
    formatDuration(clamped(secondsOf(now(run) - timeOrNow(value, run) + SECOND / 2n) * SECOND)),
  ),
  duration: goFunction(["any"], ([value]) => {
    const seconds = goTypeOf(value) === "int64" ? nanosOf(value) : 0n;
    return formatDuration(BigInt.asIntN(64, (typeof value === "string" ? atoi(value) : seconds) * SECOND));
  }),
  durationRound: goFunction(["any"], ([value], run) => roundDuration(value, run)),
};
