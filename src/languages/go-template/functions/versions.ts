// Versions and ranges as Sprig reads them. npm's semver differs: on `!=`, commas, `1.2` and pre-releases.
import { goError } from "../failure.ts";
import { Sized, Struct, type GoFunction, type GoFunctions } from "../values/value.ts";
import { goFunction, unevaluatedMethods } from "./define.ts";

interface Version {
  readonly numbers: readonly [major: bigint, minor: bigint, patch: bigint];
  readonly prerelease: string;
  readonly metadata: string;
}

const TAGS = String.raw`(?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?(?:\+([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?${TAGS}$`);
const LONGEST = 1000;

function parseVersion(text: string): Version {
  const [, major, minor = "0", patch = "0", prerelease = "", metadata = ""] =
    VERSION.exec(text.length > LONGEST ? "" : text) ?? [];
  const numbers = major === undefined ? undefined : ([BigInt(major), BigInt(minor), BigInt(patch)] as const);
  if (numbers?.every((number) => number < 2n ** 64n) && !/(^|\.)0\d+(\.|$)/.test(prerelease))
    return { numbers, prerelease, metadata };
  throw goError("the text is not a semantic version", "pass one such as 4.16.2");
}

function order<T extends string | bigint>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}

/** Compares the first `count` numbers. */
function compareNumbers(a: Version, b: Version, count: number): number {
  return (
    a.numbers
      .slice(0, count)
      .map((number, i) => order(number, b.numbers[i] ?? 0n))
      .find(Boolean) ?? 0
  );
}

function comparePrereleases(a: string, b: string): number {
  if (!a || !b) return Number(!a) - Number(!b);
  const [left, right] = [a.split("."), b.split(".")];
  const orders = left.slice(0, right.length).map((x, i) => {
    const y = right[i] ?? "";
    const [isNumber, isOtherNumber] = [/^\d+$/.test(x), /^\d+$/.test(y)];
    return isNumber && isOtherNumber
      ? order(BigInt(x), BigInt(y))
      : Number(isOtherNumber) - Number(isNumber) || order(x, y);
  });
  return orders.find(Boolean) ?? Math.sign(left.length - right.length);
}

function compare(a: Version, b: Version): number {
  return compareNumbers(a, b, 3) || comparePrereleases(a.prerelease, b.prerelease);
}

/** A version in a range, of whose numbers only the first `given` are written. */
interface Bound extends Version {
  readonly given: number;
}

type Test = (version: Version, bound: Bound) => boolean;

const isAtLeast: Test = (version, bound) => compare(version, bound) >= 0;

const isAbove: Test = (version, bound) =>
  (bound.given % 3 === 0 ? compare(version, bound) : compareNumbers(version, bound, bound.given)) > 0;

const isAtMost: Test = (version, bound) =>
  (bound.given === 3 ? compare(version, bound) : compareNumbers(version, bound, bound.given || 2)) <= 0;

const isTilde: Test = (version, bound) => {
  const isAnything = bound.given % 3 === 0 && bound.numbers.every((number) => number === 0n);
  return (
    isAtLeast(version, bound) &&
    (isAnything || compareNumbers(version, bound, Math.min(bound.given, 2)) === 0)
  );
};

const isCaret: Test = (version, bound) => {
  const fixed = Math.min(bound.numbers.findIndex(Boolean) + 1 || 3, bound.given || 3);
  return isAtLeast(version, bound) && compareNumbers(version, bound, fixed) === 0;
};

const isEqual: Test = (version, bound) =>
  bound.given < 3 ? isTilde(version, bound) : compare(version, bound) === 0;

const isOther: Test = (version, bound) =>
  compareNumbers(version, bound, bound.given || 3) !== 0 ||
  (bound.given !== 1 && version.prerelease !== bound.prerelease);

const OPERATORS = new Map<string, Test>([
  ["", isEqual],
  ["=", isEqual],
  ["!=", isOther],
  [">", isAbove],
  ["<", (version, bound) => !isAtLeast(version, bound)],
  [">=", isAtLeast],
  ["=>", isAtLeast],
  ["<=", isAtMost],
  ["=<", isAtMost],
  ["~", isTilde],
  ["~>", isTilde],
  ["^", isCaret],
]);

const BOUND = new RegExp(String.raw`^([=!<>~^]*)v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})${TAGS}$`);

function parseCondition(text: string): [Test, Bound] {
  const [, operator = "?", written = "", prerelease] = BOUND.exec(text) ?? [];
  const test = OPERATORS.get(operator);
  if (!test) throw goError("the range of versions is not valid", 'write one such as ">=4.14, <4.17"');
  const given = /^[\d.]*\d/.exec(written)?.[0].split(".") ?? [];
  const version = parseVersion((given.join(".") || "0") + (prerelease ? `-${prerelease}` : ""));
  return [test, { ...version, given: given.length }];
}

/** Alternatives are parted by `||`, and the conditions of one by commas or spaces. */
function satisfies(range: string, text: string): boolean {
  const spelled = (range.length > LONGEST ? "" : range)
    .replace(/([^\s,|]+)\s+-\s+([^\s,|]+)/g, ">=$1,<=$2")
    .replace(/([=<>~^])\s+/g, "$1");
  const alternatives = spelled.split("||").map((part) =>
    part
      .trim()
      .split(/\s*,\s*|\s+/)
      .map(parseCondition),
  );
  const version = parseVersion(text);
  return alternatives.some(
    (conditions) =>
      (!version.prerelease || conditions.some(([, bound]) => bound.prerelease)) &&
      conditions.every(([test, bound]) => test(version, bound)),
  );
}

class VersionValue extends Struct {
  readonly version: Version;

  constructor(version: Version, original?: string, type = "*semver.Version") {
    const { numbers, prerelease, metadata } = version;
    const text = numbers.join(".") + (prerelease && `-${prerelease}`) + (metadata && `+${metadata}`);
    super(type, methodsOf(version, text, original ?? text), () => text);
    this.version = version;
  }
}

function methodsOf(version: Version, text: string, original: string): GoFunctions {
  const [major, minor, patch] = version.numbers;
  const against = (result: (sign: number) => boolean | bigint): GoFunction =>
    goFunction(["any"], ([other]) => {
      if (other instanceof VersionValue) return result(compare(version, other.version));
      throw goError("expected a version", "make one with semver");
    });
  const next = (...numbers: Version["numbers"]): GoFunction =>
    goFunction(
      [],
      () =>
        new VersionValue(
          { numbers, prerelease: "", metadata: "" },
          (original.startsWith("v") ? "v" : "") + numbers.join("."),
          "semver.Version",
        ),
    );
  return {
    Major: goFunction([], () => new Sized("uint64", major)),
    Minor: goFunction([], () => new Sized("uint64", minor)),
    Patch: goFunction([], () => new Sized("uint64", patch)),
    Prerelease: goFunction([], () => version.prerelease),
    Metadata: goFunction([], () => version.metadata),
    Original: goFunction([], () => original),
    String: goFunction([], () => text),
    Compare: against(BigInt),
    Equal: against((sign) => sign === 0),
    LessThan: against((sign) => sign < 0),
    LessThanEqual: against((sign) => sign <= 0),
    GreaterThan: against((sign) => sign > 0),
    GreaterThanEqual: against((sign) => sign >= 0),
    IncMajor: next(major + 1n, 0n, 0n),
    IncMinor: next(major, minor + 1n, 0n),
    IncPatch: next(major, minor, version.prerelease ? patch : patch + 1n),
    ...unevaluatedMethods("SetPrerelease SetMetadata MarshalJSON MarshalText Value"),
  };
}

export const VERSION_FUNCTIONS: GoFunctions = {
  semver: goFunction(["string"], ([text]) => new VersionValue(parseVersion(text), text)),
  semverCompare: goFunction(["string", "string"], ([range, text]) => satisfies(range, text)),
};
