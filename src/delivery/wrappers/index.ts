import { listAt, sameValue } from "../../core/value.ts";
import type { Deliverer } from "../../model/deliverer.ts";
import { covering } from "../../model/diff/comparison.ts";
import { versionsPresent } from "../../model/diff/sides.ts";
import type { Placed } from "../../model/placed.ts";
import { wrapperOf } from "./kinds.ts";
import { routeWrappers, type PlacedWrapper } from "./route.ts";
import { unwrapped, type WrapperHop } from "./unwrap.ts";

export const wrappers: Deliverer = {
  route: async (senders, context) => routeWrappers(senders, context),

  unpack({ shipments, fresh }) {
    const actsHere = ({ object, intent }: Placed): boolean =>
      intent === "applied" && wrapperOf(object)?.to(object) === "here";
    const parts = [...shipments.map(({ by }) => (by as PlacedWrapper).placed), ...fresh.filter(actsHere)].map(
      unwrapped,
    );
    return { objects: parts.flatMap(({ objects }) => objects), gaps: parts.flatMap(({ gaps }) => gaps) };
  },

  reviewer: () => (root) => ({
    gaps: root.objects
      .filter(({ object }) => wrapperOf(object))
      .flatMap((source) => unwrapped({ ...source, intent: "applied", root: root.path }).gaps),
  }),

  fatesAt:
    () =>
    (old, { head }) => {
      const why = (old.via as WrapperHop).keeps;
      return why && !head.some(({ intent, via }) => intent === "applied" || via?.deletes)
        ? { placed: old, why }
        : "replaced";
    },

  compare: () => ({
    explains(versions, { isInForce }) {
      const present = versionsPresent(versions);
      const row = present[0]?.intent === "applied" && isInForce ? wrapperOf(present[0].object) : undefined;
      if (!row) return undefined;
      const [before, after] = [versions.base, versions.head].map((each) =>
        listAt(each?.object, ...(row.patches ?? [""])),
      );
      const explained = { ...covering(row.holds.join(".")), coversPresence: false };
      return sameValue(before, after)
        ? explained
        : { ...explained, notEvaluated: "it patches objects that are not in the sources" };
    },
  }),
};
