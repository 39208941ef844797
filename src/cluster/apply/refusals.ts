import { ApiError, type KubeError } from "../../adapters/kube/errors.ts";
import type { Problem } from "../../core/finding.ts";
import { someOf } from "../../core/words.ts";
import { conflictsIn } from "./ownership.ts";

/** The server has no reason code for this, only several wordings. */
const IMMUTABLE = /immutable|cannot change|may not (be )?change|updates to .* are forbidden/i;

/** The fields that an update was refused for changing. */
export function immutableFields(error: unknown): string[] {
  const causes = error instanceof ApiError && error.status === 422 ? error.causes : [];
  return [...new Set(causes.filter(({ message }) => IMMUTABLE.test(message)).map(({ field }) => field))];
}

export function immutableProblem(fields: readonly string[], whyNotReplaced: string | undefined): Problem {
  return {
    rule: "apply/immutable-field",
    message: `${fields.join(" and ")} cannot change once the object exists`,
    hint:
      whyNotReplaced ?? "--replace deletes the object and creates it again; or give the new one another name",
  };
}

/** Words a failed request about one object. */
export function problemOf(error: KubeError): Problem {
  const conflicts = conflictsIn(error);
  if (conflicts.length === 0) return { rule: "apply/refused", message: error.message, hint: hintFor(error) };
  const claims = [...new Set(conflicts.map(({ manager }) => manager))].map((manager) => {
    const fields = conflicts.filter((each) => each.manager === manager).map(({ field }) => field);
    return `"${manager}" manages ${someOf(fields, 5)}`;
  });
  return {
    rule: "apply/conflict",
    message: `${claims.join("; ")}, with another value`,
    hint: "--force-conflicts takes these fields over; or remove them from the source",
  };
}

function hintFor(error: KubeError): string {
  const status = error instanceof ApiError ? error.status : 0;
  if (status === 403) return "check your rights on this cluster, and its admission rules";
  if (status === 404) return "create what it needs, or add that to the sources";
  const isMalformed = status === 400 || status === 422 || /typed patch|cannot be a name/.test(error.message);
  return isMalformed ? "correct the source; `fleetward check` finds most such mistakes" : "run again";
}
