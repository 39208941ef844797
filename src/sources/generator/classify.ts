import { identityOf, type Identity } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { closest } from "../../core/suggest.ts";
import { isMap, withField } from "../../core/value.ts";
import { POLICY_GROUP } from "../../core/well-known.ts";
import type { Report } from "./report.ts";

export const RAW_TEMPLATES = "object-templates-raw";
export const CONSTRAINT_GROUP = "constraints.gatekeeper.sh";

/**
 * What an object becomes: a ConfigurationPolicy around its raw text; a template as it stands, being
 * a policy itself or Gatekeeper's to report on; or an object template in a ConfigurationPolicy.
 */
export type ManifestRole = "raw" | "policy" | "gatekeeper" | "object";

/** Undefined, with an error reported, for an object that cannot go into a policy. */
export function roleOf(source: Sourced, informGatekeeper: boolean, report: Report): ManifestRole | undefined {
  if (typeof source.object[RAW_TEMPLATES] === "string") return "raw";
  if (!hasType(source, report)) return undefined;
  const identity = identityOf(source.object);
  const role = roleByKind(identity, informGatekeeper);
  if (role === "policy" && identity.kind === "Policy") {
    report.error(source.origin, ["kind"], {
      rule: "generator/nested-policy",
      message: "a Policy cannot go inside a generated Policy",
      hint: "list the objects or the ConfigurationPolicy that it holds, or deploy it as a plain resource",
    });
    return undefined;
  }
  if (role === "object" || identity.name) return role;
  report.error(source.origin, ["metadata", "name"], {
    rule: "generator/unnamed-template",
    message: `this ${identity.kind} becomes a policy template, so it needs a name`,
    hint: "set metadata.name",
  });
  return undefined;
}

function roleByKind({ apiVersion, kind }: Identity, informGatekeeper: boolean): ManifestRole {
  if (apiVersion.startsWith(POLICY_GROUP) && kind.endsWith("Policy")) return "policy";
  if (informGatekeeper) return "object";
  const isTemplate = apiVersion.startsWith("templates.gatekeeper.sh") && kind === "ConstraintTemplate";
  return isTemplate || apiVersion.startsWith(CONSTRAINT_GROUP) ? "gatekeeper" : "object";
}

function hasType({ object, origin }: Sourced, report: Report): boolean {
  if (typeof object.apiVersion === "string" && typeof object.kind === "string") return true;
  for (const field of ["apiVersion", "kind"].filter((key) => typeof object[key] !== "string")) {
    const typo = closest(
      field,
      Object.keys(object).filter((key) => key !== field),
    );
    report.error(origin, [typo ?? field], {
      rule: "generator/incomplete-object",
      message: `this object has no ${field}, or one that is not a string`,
      hint: typo ? `did you mean "${field}"?` : `set ${field}, or give ${RAW_TEMPLATES} as one block of text`,
    });
  }
  return false;
}

/** Applies `gatekeeperEnforcementAction` if the object is a constraint. */
export function withEnforcementAction(source: Sourced, action: string, report: Report): Sourced {
  if (!action || !identityOf(source.object).apiVersion.startsWith(CONSTRAINT_GROUP)) return source;
  if (source.object.spec === undefined || isMap(source.object.spec)) {
    return { ...source, object: withField(source.object, ["spec", "enforcementAction"], action) };
  }
  report.error(source.origin, ["spec"], {
    rule: "generator/invalid-constraint",
    message: "gatekeeperEnforcementAction cannot be set, because this constraint's spec is not a map",
    hint: "make spec a map, or remove it",
  });
  return source;
}
