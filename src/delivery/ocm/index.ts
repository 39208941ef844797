import { appliedObjects } from "../../apis/ocm/fragments.ts";
import { unwrap } from "../../apis/ocm/unwrap/unwrap.ts";
import type { Deliverer } from "../../model/deliverer.ts";
import { routeToClusters } from "./by-cluster.ts";
import { routeToSelectors } from "./by-selector.ts";
import { alignAudiences } from "./changes/audiences.ts";
import { comparePolicies } from "./changes/compare.ts";
import { fatesAt } from "./changes/fates.ts";
import { mayStillSend } from "./changes/hidden.ts";
import { moveFinder } from "./changes/presence.ts";
import { reviewer } from "./review.ts";

export const ocm: Deliverer = {
  route: async (senders, context) =>
    context.inventory ? routeToClusters(senders, context.inventory, context) : routeToSelectors(senders),
  unpack: unwrap,
  addUp: appliedObjects,
  reviewer,
  compare: comparePolicies,
  alignAudiences,
  mayStillSend,
  moveFinder,
  fatesAt,
};
