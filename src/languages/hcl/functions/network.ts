import { Address4, Address6 } from "ip-address";
import { invalid, quoted } from "../values/errors.ts";
import { BOOL, listType, STRING } from "../values/types.ts";
import { boolValue, listValue, stringValue, type HclValue } from "../values/value.ts";
import { bigInteger, hclFunction, integer, string, type FunctionTable } from "./define.ts";

interface Network {
  readonly bits: 32 | 128;
  readonly first: bigint;
  readonly length: number;
}

function sizeOf({ bits, length }: Omit<Network, "first">): bigint {
  return 1n << BigInt(bits - length);
}

/** OpenTofu reads the leading zeros of an IPv4 address as decimal, where most libraries refuse them. */
function parseNetwork(written: string): Network {
  const [, host = "", digits] = /^([\da-fA-F:.]{2,60})\/(\d+)$/.exec(written) ?? [];
  const bits = host.includes(":") ? 128 : 32;
  const [Address, plain] = bits === 128 ? [Address6, host] : [Address4, host.replace(/\b0+(?=\d)/g, "")];
  const length = Number(digits);
  if (!Address.isValid(plain) || length > bits) {
    throw invalid(
      `${quoted(written)} is not a CIDR range`,
      "write an address and a prefix length, such as 10.0.0.0/16",
    );
  }
  const address = new Address(plain).bigInt();
  return { bits, length, first: address - (address % sizeOf({ bits, length })) };
}

function formatAddress(address: bigint, bits: number): string {
  if (bits === 32 || address >> 32n === 0xffffn)
    return Address4.fromBigInt(address & 0xffffffffn).correctForm();
  return Address6.fromBigInt(address).correctForm();
}

function networkValue({ first, bits, length }: Network): HclValue {
  return stringValue(`${formatAddress(first, bits)}/${length}`);
}

function extended({ bits, length }: Network, extra: number, least: number): number {
  if (extra >= least && length + extra <= bits) return length + extra;
  throw invalid(
    `a /${length} prefix cannot be extended by ${extra} bits`,
    `use from ${least} to ${bits - length} bits`,
  );
}

function subnet(parent: Network, extra: number, index: bigint): HclValue {
  const { bits } = parent;
  const length = extended(parent, extra, 0);
  if (index < 0n || index >= 1n << BigInt(extra))
    throw invalid(`${extra} new bits leave no subnet number ${index}`, "add bits, or lower the number");
  return networkValue({ bits, length, first: parent.first + index * sizeOf({ bits, length }) });
}

function subnets(parent: Network, extras: readonly number[]): HclValue {
  const { bits } = parent;
  let free = parent.first;
  const items = extras.map((extra) => {
    if (extra > 32) throw invalid("cidrsubnets() adds at most 32 bits", "use cidrsubnet()");
    const length = extended(parent, extra, 1);
    const size = sizeOf({ bits, length });
    const first = ((free + size - 1n) / size) * size;
    free = first + size;
    if (free <= parent.first + sizeOf(parent)) return networkValue({ bits, length, first });
    throw invalid(
      `the range has no room left for a /${length} subnet`,
      "use a larger range or smaller subnets",
    );
  });
  return listValue(items, STRING);
}

function host(network: Network, index: bigint): HclValue {
  const size = sizeOf(network);
  if (index >= size || index < -size)
    throw invalid(
      `a /${network.length} range has no host number ${index}`,
      "lower the number, or use a larger range",
    );
  return stringValue(formatAddress(network.first + ((index + size) % size), network.bits));
}

function contains(outer: Network, written: string): boolean {
  const inner = parseNetwork(
    written.includes("/") ? written : `${written}/${written.includes(":") ? 128 : 32}`,
  );
  if (inner.bits !== outer.bits)
    throw invalid("cidrcontains() cannot compare IPv4 with IPv6", "give both in one family");
  return inner.first >= outer.first && inner.first + sizeOf(inner) <= outer.first + sizeOf(outer);
}

export const NETWORK_FUNCTIONS: FunctionTable = {
  cidrhost: hclFunction({ takes: [string, bigInteger], gives: STRING }, ([range, index]) =>
    host(parseNetwork(range), index),
  ),
  cidrsubnet: hclFunction({ takes: [string, integer, bigInteger], gives: STRING }, ([range, extra, index]) =>
    subnet(parseNetwork(range), extra, index),
  ),
  cidrsubnets: hclFunction(
    { takes: [string], rest: integer, gives: listType(STRING) },
    ([range, ...extras]) => subnets(parseNetwork(range), extras),
  ),
  cidrcontains: hclFunction({ takes: [string, string], gives: BOOL }, ([range, inner]) =>
    boolValue(contains(parseNetwork(range), inner)),
  ),
  cidrnetmask: hclFunction({ takes: [string], gives: STRING }, ([range]) => {
    const network = parseNetwork(range);
    if (network.bits === 32) return stringValue(formatAddress((1n << 32n) - sizeOf(network), 32));
    throw invalid("an IPv6 range has no netmask", "use the prefix length");
  }),
};
