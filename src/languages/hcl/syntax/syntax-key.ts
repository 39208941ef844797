import { byBytes } from "../../../core/order.ts";
import type { Span } from "../values/place.ts";

/** Equal for two pieces of syntax that say the same, whatever their layout, comments and place. */
export function syntaxKey(node: Span): string {
  return JSON.stringify(node, (key, value: unknown) => {
    if (key === "source" || key === "start" || key === "at") return undefined;
    if (value instanceof Map) return [...value].toSorted(([a], [b]) => byBytes(a, b));
    return typeof value === "bigint" ? String(value) : value;
  });
}
