const QUANTITY =
  /^([-+]?)(?=\.?\d)(\d{0,40})(?:\.(\d{0,40}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d{1,2}))?$/;

interface Quantity {
  /** Equal for equal amounts. */
  readonly amount: string;
  readonly hasUnit: boolean;
}

/** Reads Kubernetes' notation exactly, as in `500m` and `1Gi`. */
export function quantityOf(text: string): Quantity | undefined {
  const match = QUANTITY.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = "", binary, decimal, exponent = "0"] = match;
  let digits = BigInt(`${whole}${fraction}`) * (binary ? 1024n ** BigInt(" KMGTPE".indexOf(binary)) : 1n);
  let power = (decimal ? 3 * ("num kMGTPE".indexOf(decimal) - 3) : Number(exponent)) - fraction.length;
  for (; digits > 0n && digits % 10n === 0n; digits /= 10n) power++;
  const amount = digits === 0n ? "0" : `${sign === "-" ? "-" : ""}${digits}e${power}`;
  return { amount, hasUnit: Boolean(binary ?? decimal) };
}
