import { MONTHS, WEEKDAYS } from "../../../core/calendar.ts";
import { parseDuration } from "../../../core/duration.ts";
import { invalid, quoted } from "../values/errors.ts";
import { NUMBER, STRING } from "../values/types.ts";
import { numberValue, stringValue } from "../values/value.ts";
import { hclFunction, string, type FunctionTable } from "./define.ts";

interface Time {
  /** The clock in the timestamp's own zone, to the second, held as if it were UTC. */
  readonly clock: Date;
  readonly nanoseconds: number;
  /** Minutes east of UTC. */
  readonly offset: number;
}

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(?:Z|([-+])([01]\d|2[0-3]):([0-5]\d))$/;

function parseTime(written: string): Time {
  const [, local, fraction = "", sign = "+", hours = 0, minutes = 0] = RFC_3339.exec(written) ?? [];
  const clock = new Date(`${local}Z`);
  if (local === undefined || !clock.toJSON()?.startsWith(local)) {
    throw invalid(`${quoted(written)} is not an RFC 3339 timestamp`, "write it like 2024-03-01T09:05:00Z");
  }
  const offset = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  return { clock, offset, nanoseconds: Number(fraction.slice(0, 9).padEnd(9, "0")) };
}

function two(value: number): string {
  return String(value).padStart(2, "0");
}

function zone(offset: number, separator: string): string {
  return `${offset < 0 ? "-" : "+"}${two(Math.floor(Math.abs(offset) / 60))}${separator}${two(Math.abs(offset) % 60)}`;
}

/** Each verb's spellings, by the number of times that its letter is repeated. */
function spellings({ clock, offset }: Time): Readonly<Record<string, readonly (string | undefined)[]>> {
  const both = (value: number): string[] => [String(value), two(value)];
  const named = (name = ""): string[] => [name.slice(0, 3), name];
  const [year, month, hour] = [clock.getUTCFullYear(), clock.getUTCMonth(), clock.getUTCHours()];
  return {
    Y: [undefined, two(year % 100), undefined, String(year).padStart(4, "0")],
    M: [...both(month + 1), ...named(MONTHS[month])],
    D: both(clock.getUTCDate()),
    E: [undefined, undefined, ...named(WEEKDAYS[clock.getUTCDay()])],
    h: both(hour),
    H: both(hour % 12 || 12),
    A: [undefined, hour < 12 ? "AM" : "PM"],
    a: [undefined, hour < 12 ? "am" : "pm"],
    m: both(clock.getUTCMinutes()),
    s: both(clock.getUTCSeconds()),
    Z: [
      offset ? zone(offset, ":") : "Z",
      undefined,
      offset ? zone(offset, "") : "UTC",
      zone(offset, ""),
      zone(offset, ":"),
    ],
  };
}

function formatTime(layout: string, time: Time): string {
  const verbs = spellings(time);
  return layout.replace(
    /''|'((?:[^']|''){1,4096})'(?!')|'|([a-zA-Z])\2{0,9}/g,
    (token, literal?: string, letter?: string) => {
      if (token === "''") return "'";
      const written =
        letter === undefined ? literal?.replaceAll("''", "'") : verbs[letter]?.[token.length - 1];
      if (written !== undefined) return written;
      throw invalid(
        `${quoted(token)} is not valid in a date format`,
        "use verbs such as YYYY-MM-DD, and put other letters between single quotes",
      );
    },
  );
}

function addDuration(time: Time, duration: string): string {
  const milliseconds = parseDuration(duration);
  if (milliseconds === undefined)
    throw invalid(`${quoted(duration)} is not a duration`, "write it like 1h30m; the largest unit is h");
  const seconds = Math.floor((Math.round(milliseconds * 1e6) + time.nanoseconds) / 1e9);
  return formatTime("YYYY-MM-DD'T'hh:mm:ssZ", {
    ...time,
    clock: new Date(time.clock.getTime() + seconds * 1000),
  });
}

function compareTimes(a: Time, b: Time): number {
  const instant = ({ clock, offset }: Time): number => clock.getTime() - offset * 60_000;
  return Math.sign(instant(a) - instant(b) || a.nanoseconds - b.nanoseconds);
}

export const TIME_FUNCTIONS: FunctionTable = {
  formatdate: hclFunction({ takes: [string, string], gives: STRING }, ([layout, time]) =>
    stringValue(formatTime(layout, parseTime(time))),
  ),
  timeadd: hclFunction({ takes: [string, string], gives: STRING }, ([time, duration]) =>
    stringValue(addDuration(parseTime(time), duration)),
  ),
  timecmp: hclFunction({ takes: [string, string], gives: NUMBER }, ([a, b]) =>
    numberValue(compareTimes(parseTime(a), parseTime(b))),
  ),
};
