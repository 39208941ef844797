import {
  addressesOf,
  EVERY_ADDRESS,
  FAMILIES,
  INTERNET,
  parseRange,
  PRIVATE,
  type Addresses,
  type Family,
  type Range,
} from "../../core/addresses.ts";
import { covers, union, type Intervals } from "../../core/intervals.ts";
import { ACCOUNT_PREFIX, TAG, type Direction, type Label } from "../../model/traffic.ts";

export interface Endpoint {
  /** Undefined means any address. */
  readonly addresses: Addresses | undefined;
  /** All that the instance has. */
  readonly labels: readonly Label[];
  /** Whether it is an instance of the network, so that the network's rules act on it. */
  readonly isInstance: boolean;
}

export interface Question {
  readonly from: Endpoint;
  readonly to: Endpoint;
  readonly services: Intervals;
  /** Whose rules decide: the sender's, the receiver's, or both. */
  readonly directions: readonly Direction[];
}

/** Words separated by commas, such as `10.0.0.7,tag:web`. Throws if one is not understood. */
export function parseEndpoint(text: string): Endpoint {
  const words = text.split(",").map((word) => word.trim());
  const labels = words.flatMap((word) => {
    if (word.startsWith(TAG) && word !== TAG) return [word];
    return word.startsWith(ACCOUNT_PREFIX) && word !== ACCOUNT_PREFIX ? [word.toLowerCase()] : [];
  });
  if (new Set(labels.filter((label) => label.startsWith(ACCOUNT_PREFIX))).size > 1)
    throw new Error("an instance has at most one service account");
  const others = words.filter((word) => !/^((tag|sa):.|instance$|internet$)/.test(word));
  const written = addressesOf(others.map(rangeOf));
  const isInternet = words.includes("internet");
  const addresses = isInternet
    ? { 4: union([written[4], INTERNET[4]]), 6: union([written[6], INTERNET[6]]) }
    : written;
  const hasAddress = isInternet || others.length > 0;
  const isPrivate = FAMILIES.every((family) => covers(PRIVATE[family], addresses[family]));
  return {
    addresses: hasAddress ? addresses : undefined,
    labels,
    isInstance: labels.length > 0 || words.includes("instance") || isPrivate,
  };
}

function rangeOf(word: string): Range {
  const range = parseRange(word);
  if (range) return range;
  throw new Error(`"${word}" is none of: an address, a CIDR range, tag:NAME, sa:EMAIL, instance, internet`);
}

export function directionsBetween(from: Endpoint, to: Endpoint): Direction[] {
  if (!from.isInstance) return ["INGRESS"];
  return to.isInstance ? ["EGRESS", "INGRESS"] : ["EGRESS"];
}

/** The families that both ends have addresses of. With no address at all, IPv4. */
export function familiesOf({ from, to }: Pick<Question, "from" | "to">): Family[] {
  if (!from.addresses && !to.addresses) return [4];
  return FAMILIES.filter((family) => [from, to].every((end) => addressesAt(end, family).length > 0));
}

export function addressesAt({ addresses = EVERY_ADDRESS }: Endpoint, family: Family): Intervals {
  return addresses[family];
}
