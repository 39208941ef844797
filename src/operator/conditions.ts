import * as z from "zod/mini";
import { isMap, listAt, stringAt, valueAt, type ValueMap } from "../core/value.ts";

export interface Condition {
  readonly type: string;
  readonly status: "True" | "False" | "Unknown";
  /** One CamelCase word that scripts can match. */
  readonly reason: string;
  /** Anyone who can read the object reads this: it never holds a secret value. */
  readonly message: string;
}

/** The fields that every status has. Spread them into a CRD's `status`. */
export const STATUS_FIELDS = {
  observedGeneration: z
    .optional(z.int())
    .check(z.describe("The generation of the object that this status describes.")),
  conditions: z.optional(
    z.array(
      z.partial(
        z.object({
          type: z.string(),
          status: z.string(),
          reason: z.string(),
          message: z.string(),
          observedGeneration: z.int(),
          lastTransitionTime: z.string(),
        }),
      ),
    ),
  ),
};

/** Kubernetes' own limit for a condition's message. */
const MESSAGE_LENGTH = 32_768;

/**
 * The object's status with these conditions and no others, all marked with its generation.
 * A transition time moves only with the condition's `status`, so an unchanged state gives an equal value.
 */
export function statusWith(object: ValueMap, conditions: readonly Condition[], now = new Date()): ValueMap {
  const observedGeneration = valueAt(object, "metadata", "generation") ?? 0;
  const earlier = listAt(object, "status", "conditions").filter(isMap);
  return {
    observedGeneration,
    conditions: conditions.map(({ type, status, reason, message }) => {
      const same = earlier.find((other) => other.type === type && other.status === status);
      return {
        type,
        status,
        reason,
        // Through bytes, since the server would replace half a character, and the status would never match.
        message: Buffer.from(message.slice(0, MESSAGE_LENGTH)).toString(),
        observedGeneration,
        lastTransitionTime: stringAt(same, "lastTransitionTime") ?? now.toISOString().replace(/\.\d+/, ""),
      };
    }),
  };
}
