import { declaredTenancy } from "../../apis/pass-secret/declared-tenancy.ts";
import { isPassSecret, readPassSecret } from "../../apis/pass-secret/pass-secret.ts";
import { broadGrant, invalidGrant, notGranted } from "./rules/grants.ts";
import { clusterCredential, invalidKey, invalidOption, missingKey, unknownType } from "./rules/keys.ts";
import { invalidPath, missingEntry } from "./rules/paths.ts";
import {
  extraRecipient,
  missingRecipient,
  unreadableEntry,
  unverifiedRecipients,
  viewStores,
} from "./rules/recipients.ts";
import { contestedSecret, invalidTarget } from "./rules/targets.ts";
import { storesOf } from "./stores.ts";
import { perDestination, perFleet } from "../../model/rule-group.ts";

export const areas = [
  perDestination(
    [
      invalidKey,
      unknownType,
      missingKey,
      clusterCredential,
      invalidPath,
      missingEntry,
      invalidTarget,
      contestedSecret,
      invalidOption,
      notGranted,
      invalidGrant,
      broadGrant,
    ],
    ({ objects }, fleet) => ({
      claims: objects
        .filter(({ object, intent }) => intent !== "forbidden" && isPassSecret(object))
        .map((source) => ({ ...readPassSecret(source.object), source })),
      secrets: objects.filter(
        ({ object, intent, via }) =>
          object.kind === "Secret" &&
          object.apiVersion === "v1" &&
          intent === "applied" &&
          via?.complianceType !== "musthave",
      ),
      stores: storesOf(fleet),
      tenancy: declaredTenancy(objects),
    }),
  ),
  perFleet([extraRecipient, missingRecipient, unverifiedRecipients, unreadableEntry], (fleet) =>
    viewStores(storesOf(fleet)),
  ),
];
