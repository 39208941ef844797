// Reads the lists of a ComputeFirewall's spec, noting each mistake.
import { formatRanges, parseRange, type Range } from "../../core/addresses.ts";
import { fromSpans, type Interval, type Intervals } from "../../core/intervals.ts";
import { didYouMean } from "../../core/suggest.ts";
import {
  childOf,
  formatPath,
  isList,
  isMap,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { ACCOUNT_PREFIX, TAG, type Label } from "../../model/traffic.ts";
import { isComputeName, referentOf, type Referent } from "./names.ts";
import { hasPorts, parsePorts, parseProtocol, PROTOCOLS, wholeProtocol } from "./services.ts";

export type FlawKind =
  | "wrong-type"
  | "invalid-name"
  | "invalid-annotation"
  | "invalid-rule"
  | "invalid-range"
  | "invalid-service"
  | "invalid-selector"
  | "too-many"
  | "empty-source"
  | "no-source"
  | "host-bits"
  | "last-priority";

export interface Flaw {
  readonly kind: FlawKind;
  readonly path: Path;
  readonly message: string;
  readonly hint: string;
  /** What the rule would match cannot be told. */
  readonly isFatal?: boolean;
}

export interface SpecReading {
  readonly object: ValueMap;
  readonly flaws: Flaw[];
  /** The email of an IAMServiceAccount, or whatever stands for it. */
  readonly accountOf: (referent: Referent) => string;
}

export function noteWrongType({ flaws }: SpecReading, path: Path, expected: string): void {
  const message = `${formatPath(path.slice(1))} must be ${expected}`;
  flaws.push({ kind: "wrong-type", path, message, hint: `write ${expected} here`, isFatal: true });
}

function itemsAt(reading: SpecReading, path: Path): [Value, Path][] {
  const list = valueAt(reading.object, ...path) ?? [];
  if (isList(list)) return list.map((item, index) => [item, [...path, index]]);
  noteWrongType(reading, path, "a list");
  // One value without its brackets is plainly meant as the only item.
  const isItem = typeof list === "string" ? !list.includes("{{") : typeof list === "number";
  return isItem && path.at(-1) !== "allow" && path.at(-1) !== "deny" ? [[list, path]] : [];
}

/** A number is taken as its text: the schema check already asks for quotes, and its meaning is plain. */
function textOf(reading: SpecReading, value: Value | undefined, path: Path): string | undefined {
  if (typeof value === "string" || typeof value === "number") return String(value);
  noteWrongType(reading, path, "a string");
  return undefined;
}

function textsAt(reading: SpecReading, path: Path): [string, Path][] {
  return itemsAt(reading, path).flatMap(([item, at]): [string, Path][] => {
    const text = textOf(reading, item, at);
    return text === undefined ? [] : [[text, at]];
  });
}

export function readRanges(reading: SpecReading, field: string): Range[] {
  return textsAt(reading, ["spec", field]).flatMap(([text, path]) => {
    const range = parseRange(text);
    if (!range) {
      const hint =
        "write it as 10.0.0.0/8 or 2001:db8::/32, without leading zeros; a prefix is at most 32 or 128";
      const message = `"${text}" is not an address or a CIDR range`;
      reading.flaws.push({ kind: "invalid-range", path, message, hint, isFatal: true });
    } else if (range.hasHostBits) {
      const meant = formatRanges(range.span).join();
      const hint = `write ${meant} if that is meant, or correct the prefix length`;
      const message = `${text} has bits set beyond its prefix, and means ${meant}`;
      reading.flaws.push({ kind: "host-bits", path, message, hint });
    }
    return range ?? [];
  });
}

export function readTags(reading: SpecReading, field: string): Label[] {
  return textsAt(reading, ["spec", field]).map(([tag, path]) => {
    const hint = "use at most 63 lower-case letters, digits and -, starting with a letter";
    if (!isComputeName(tag))
      reading.flaws.push({ kind: "invalid-selector", path, message: `"${tag}" is not a network tag`, hint });
    return TAG + tag;
  });
}

export function readAccounts(reading: SpecReading, field: string): Label[] {
  return itemsAt(reading, ["spec", field]).flatMap(([reference, path]) => {
    if (!checkReference(reading, reference, path)) return [];
    const referent = referentOf(reference, reading.object);
    const email = referent ? reading.accountOf(referent) : (stringAt(reference, "external") ?? "");
    if (!referent && !/^[^@\s:/]+@[^@\s]+\.[^@\s]+$/.test(email)) {
      const hint = "write the account's email, as NAME@PROJECT.iam.gserviceaccount.com";
      reading.flaws.push({
        kind: "invalid-selector",
        path,
        message: `"${email}" is not an email address`,
        hint,
      });
    }
    return ACCOUNT_PREFIX + email.toLowerCase();
  });
}

export function checkReference(reading: SpecReading, reference: Value | undefined, path: Path): boolean {
  if (!isMap(reference)) {
    noteWrongType(reading, path, "a map with name or external");
    return false;
  }
  const [external, name, namespace] = ["external", "name", "namespace"].map((key) =>
    stringAt(reference, key),
  );
  if (external ? !name && !namespace : name) return true;
  const message = `${formatPath(path.slice(1))} needs either external or name`;
  const hint = "set external alone, or name with an optional namespace";
  reading.flaws.push({ kind: "invalid-rule", path, message, hint, isFatal: true });
  return false;
}

export function readServices(reading: SpecReading, field: string, isIpv6: boolean): Intervals {
  return fromSpans(
    itemsAt(reading, ["spec", field]).flatMap(([entry, path]) => readService(reading, entry, path, isIpv6)),
  );
}

function readService(reading: SpecReading, entry: Value, path: Path, isIpv6: boolean): Interval[] {
  const refuse = (at: Path, message: string, hint: string): [] => {
    reading.flaws.push({ kind: "invalid-service", path: at, message, hint, isFatal: true });
    return [];
  };
  const at = [...path, "protocol"];
  const name = textOf(reading, childOf(entry, "protocol"), at);
  if (name === undefined) return [];
  const protocol = parseProtocol(name);
  const names = [...PROTOCOLS.keys(), "all"];
  if (protocol === undefined) {
    const otherwise = `use ${names.join(", ")} or a number from 1 to 255; ICMPv6 is "58"`;
    return refuse(at, `"${name}" is not a protocol that a rule can name`, didYouMean(name, names, otherwise));
  }
  if (protocol === 1 && isIpv6) return refuse(at, "icmp is IPv4 only", 'for ICMPv6, write protocol "58"');
  const ports = textsAt(reading, [...path, "ports"]);
  if (!isWritten(childOf(entry, "ports"))) return [wholeProtocol(protocol)];
  if (!hasPorts(protocol))
    return refuse(
      [...path, "ports"],
      `protocol ${name} has no ports`,
      "remove ports, or use tcp, udp or sctp",
    );
  return ports.flatMap(([text, place]) => {
    const span = parsePorts(Number(protocol), text);
    const hint = 'write one port or a rising range in each item, within 0-65535, as "22" or "8000-8080"';
    return span ? [span] : refuse(place, `"${text}" is not a port or a range of ports`, hint);
  });
}

/** A value of the wrong type counts, so that it is not also taken for one that is left out. */
export function isWritten(value: Value | undefined): boolean {
  return isList(value) ? value.length > 0 : Boolean(value);
}
