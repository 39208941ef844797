import { readDeclared } from "../../../apis/compute-firewall/declared.ts";
import { covering, UNEXPLAINED, type Explained } from "../../../model/diff/comparison.ts";
import type { Placed } from "../../../model/placed.ts";

const TRAFFIC =
  "allow deny direction priority disabled networkRef resourceID sourceRanges sourceTags sourceServiceAccounts destinationRanges targetTags targetServiceAccounts";
export const TRAFFIC_FIELDS = covering(...TRAFFIC.split(" ").map((field) => `spec.${field}`));

export function explainedByTraffic(versions: readonly Placed[]): Explained {
  const unread = readDeclared(versions, []).find(({ rule }) => !rule);
  return unread
    ? {
        ...UNEXPLAINED,
        notEvaluated: unread.flaws.find(({ isFatal }) => isFatal)?.message ?? "the rule cannot be read",
      }
    : TRAFFIC_FIELDS;
}
