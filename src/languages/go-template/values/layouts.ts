// Go's time layouts, which show how `Mon Jan 2 15:04:05 MST 2006` would be written.
import { MONTHS, WEEKDAYS } from "../../../core/calendar.ts";
import { unknown } from "../failure.ts";
import { dayOfYear, fractionOf, SECOND, wallClock, type Instant } from "./calendar.ts";

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:00|00)?|[.,](?:0+|9+)(?!\d))/;

type Field =
  | "year"
  | "month"
  | "day"
  | "yearDay"
  | "weekday"
  | "hour"
  | "hour12"
  | "half"
  | "minute"
  | "second";

interface Element {
  readonly field: Field;
  readonly pattern: RegExp;
  readonly write: (value: number) => string;
  readonly read: (text: string) => number;
}

function numeric(field: Field, pattern: RegExp, width = 1, fill = "0"): Element {
  return { field, pattern, write: (value) => String(value).padStart(width, fill), read: Number };
}

function named(field: Field, names: readonly string[], first = 0, flags = "i"): Element {
  return {
    field,
    pattern: new RegExp(`^(?:${names.join("|")})`, flags),
    write: (value) => names[value - first] ?? "",
    read: (text) => names.findIndex((name) => name.toLowerCase() === text.toLowerCase()) + first,
  };
}

const [ONE_OR_TWO, TWO] = [/^\d\d?/, /^\d\d/];
const short = (names: readonly string[]): string[] => names.map((name) => name.slice(0, 3));

const ELEMENTS = new Map<string, Element>(
  Object.entries({
    "2006": numeric("year", /^\d{4}/, 4),
    "06": {
      field: "year",
      pattern: TWO,
      write: (year: number) => String(year % 100).padStart(2, "0"),
      read: (text: string) => +text + (+text < 69 ? 2000 : 1900),
    },
    January: named("month", MONTHS, 1),
    Jan: named("month", short(MONTHS), 1),
    "1": numeric("month", ONE_OR_TWO),
    "01": numeric("month", TWO, 2),
    Monday: named("weekday", WEEKDAYS),
    Mon: named("weekday", short(WEEKDAYS)),
    "2": numeric("day", ONE_OR_TWO),
    _2: numeric("day", /^ ?\d\d?/, 2, " "),
    "02": numeric("day", TWO, 2),
    __2: numeric("yearDay", /^ {0,2}\d{1,3}/, 3, " "),
    "002": numeric("yearDay", /^\d{3}/, 3),
    "15": numeric("hour", ONE_OR_TWO, 2),
    "3": numeric("hour12", ONE_OR_TWO),
    "03": numeric("hour12", TWO, 2),
    PM: named("half", ["AM", "PM"], 0, ""),
    pm: named("half", ["am", "pm"], 0, ""),
    "4": numeric("minute", ONE_OR_TWO),
    "04": numeric("minute", TWO, 2),
    "5": numeric("second", ONE_OR_TWO),
    "05": numeric("second", TWO, 2),
  }),
);

export function timeFieldsOf(instant: Instant): Record<Field, number> {
  const date = wallClock(instant);
  const hour = date.getUTCHours();
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    yearDay: dayOfYear(date),
    weekday: date.getUTCDay(),
    hour,
    hour12: hour % 12 || 12,
    half: Number(hour >= 12),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
  };
}

export function formatTime(instant: Instant, layout: string): string {
  const fields = timeFieldsOf(instant);
  const pieces = layout.split(ELEMENT).map((piece, i) => {
    const element = ELEMENTS.get(piece);
    if (i % 2 === 0) return piece;
    if (element) return element.write(fields[element.field]);
    return /^[.,]/.test(piece) ? writeFraction(instant, piece) : writeZone(instant, piece);
  });
  return pieces.join("");
}

function writeFraction({ nanos }: Instant, piece: string): string {
  const written =
    piece.charAt(0) +
    String(fractionOf(nanos))
      .padStart(9, "0")
      .slice(0, piece.length - 1);
  return piece.endsWith("9") ? written.replace(/[.,]?0*$/, "") : written;
}

function writeZone(instant: Instant, piece: string): string {
  const { offset, zone } = instant;
  if (piece === "MST" && zone === undefined)
    throw unknown("the abbreviation of this time zone is not known", "write the offset instead, with -0700");
  if (piece === "MST") return zone || writeZone(instant, "-0700");
  if (offset === 0 && piece.startsWith("Z")) return "Z";
  const parts = new Date(Math.abs(offset) * 1000).toISOString().slice(11, 19).split(":");
  return (offset < 0 ? "-" : "+") + piece.slice(1).replace(/\d\d/g, () => parts.shift() ?? "");
}

type Reading = Partial<Record<Field | "offset", number>> & { fraction?: string; zone?: string };

/** Undefined when the text does not fit the layout, or names no real time. */
export function parseTime(layout: string, text: string): Instant | undefined {
  const reading: Reading = {};
  const pieces = layout.split(ELEMENT);
  let rest = text;
  for (const [i, piece] of pieces.entries()) {
    const length = i % 2 === 0 ? literalLength(piece, rest) : readElement(piece, rest, reading);
    if (length === undefined) return undefined;
    rest = rest.slice(length);
    // Seconds may have a fraction that the layout does not show.
    if (i % 2 === 1 && piece.match(/^0?5$/) && !/^[.,]/.test(pieces[i + 2] ?? ""))
      rest = rest.slice(readElement(".9", rest, reading));
  }
  return rest === "" ? instantOf(reading) : undefined;
}

function literalLength(piece: string, text: string): number | undefined {
  let at = 0;
  for (const [part] of piece.matchAll(/ +|[^ ]+/g)) {
    const found = part.startsWith(" ") ? /^(?: +|$)/.exec(text.slice(at))?.[0] : part;
    if (found === undefined || !text.startsWith(found, at)) return undefined;
    at += found.length;
  }
  return at;
}

function patternOf(piece: string): RegExp {
  if (piece === "MST") return /^(?:UTC|[A-Z]{3,4}T|[A-Z]{3})/;
  if (/^[.,]9/.test(piece)) return /^(?:[.,]\d+)?/;
  if (/^[.,]/.test(piece)) return new RegExp(String.raw`^[.,]\d{${piece.length - 1}}`);
  return new RegExp(
    `^(?:${piece.startsWith("Z") ? "Z|" : ""}[-+]${piece.slice(1).replace(/\d/g, String.raw`\d`)})`,
  );
}

function readElement(piece: string, text: string, reading: Reading): number | undefined {
  const element = ELEMENTS.get(piece);
  const [found] = (element?.pattern ?? patternOf(piece)).exec(text) ?? [];
  if (found === undefined) return undefined;
  if (element) return store(element, found, reading);
  if (piece === "MST") reading.zone = found;
  else if (/^[.,]/.test(piece)) reading.fraction = found.slice(1, 10);
  else reading.offset = offsetOf(found);
  return found.length;
}

const MOST: Partial<Record<Field, number>> = { month: 12, hour: 23, hour12: 12, minute: 59, second: 59 };

function store({ field, read }: Element, found: string, reading: Reading): number | undefined {
  const value = read(found);
  reading[field === "hour12" ? "hour" : field] = value;
  return value > (MOST[field] ?? value) || (field === "month" && value === 0) ? undefined : found.length;
}

function offsetOf(written: string): number {
  const size = (written.match(/\d\d/g) ?? []).reduce((sum, part, i) => sum + Number(part) * 60 ** (2 - i), 0);
  return written.startsWith("-") ? 0 - size : size;
}

function dateOf({ year = 0, month, day, yearDay }: Reading): Date | undefined {
  const date = new Date(
    new Date(0).setUTCFullYear(year, yearDay === undefined ? (month ?? 1) - 1 : 0, yearDay ?? day ?? 1),
  );
  const wanted = [year, month, day];
  const found = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  return wanted.every((value, i) => value === undefined || value === found[i]) ? date : undefined;
}

function secondOfDay({ hour = 0, half, minute = 0, second = 0 }: Reading): number {
  return (half === undefined || hour > 12 ? hour : (hour % 12) + 12 * half) * 3600 + minute * 60 + second;
}

function instantOf(reading: Reading): Instant | undefined {
  const [date, second] = [dateOf(reading), secondOfDay(reading)];
  if (!date) return undefined;
  const { offset = 0, fraction = "", zone = offset === 0 ? "UTC" : "" } = reading;
  return {
    nanos: BigInt(date.getTime() / 1000 + second - offset) * SECOND + BigInt(fraction.padEnd(9, "0")),
    offset,
    zone,
  };
}
