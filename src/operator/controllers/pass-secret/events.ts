import { qualifiedNameOf } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";

/** Tells of something done, in the log and in an Event. */
export function announce(context: LeaderContext, object: ValueMap, reason: string, what: string): void {
  const message = `${reason.toLowerCase()} ${what}`;
  context.log.info({ key: qualifiedNameOf(object) }, message);
  context.event(object, { type: "Normal", reason, message });
}

export function warn(context: LeaderContext, object: ValueMap, reason: string, message: string): void {
  context.log.warn({ key: qualifiedNameOf(object) }, message);
  context.event(object, { type: "Warning", reason, message });
}
