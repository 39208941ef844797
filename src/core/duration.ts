const MILLISECONDS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  "\u00b5s": 1e-3,
  "\u03bcs": 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|[u\u00b5\u03bc]s|ms|s|m|h)/gy;
/** Go counts nanoseconds in a signed 64-bit integer. */
const LONGEST = 2 ** 63 / 1e6;

/** The milliseconds in a Go duration such as `1h30m`, or undefined where Go would refuse it (`10`, `1d`). */
export function parseDuration(text: string): number | undefined {
  const body = text.replace(/^[-+]/, "");
  if (body === "0") return 0;
  let [total, length] = [0, 0];
  for (const [part, amount, unit = ""] of body.matchAll(PART)) {
    total += Number(amount) * (MILLISECONDS[unit] ?? NaN);
    length += part.length;
  }
  if (length === 0 || length < body.length || total > LONGEST) return undefined;
  return text.startsWith("-") ? -total : total;
}
