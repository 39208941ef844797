import { declaredTenancy } from "../../domain/secrets/declared-tenancy.ts";
import { isPassSecret, readPassSecret } from "../../domain/secrets/pass-secret.ts";
import { broadGrant, invalidGrant, notGranted } from "../../domain/secrets/rules/grants.ts";
import {
  clusterCredential,
  invalidKey,
  invalidOption,
  missingKey,
  unknownType,
} from "../../domain/secrets/rules/keys.ts";
import { invalidPath, missingEntry } from "../../domain/secrets/rules/paths.ts";
import {
  extraRecipient,
  missingRecipient,
  unreadableEntry,
  unverifiedRecipients,
  viewStores,
} from "../../domain/secrets/rules/recipients.ts";
import { contestedSecret, invalidTarget } from "../../domain/secrets/rules/targets.ts";
import { storesOf } from "../stores.ts";
import { perDestination, perFleet } from "./area.ts";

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
