// The objects and fields that decide what traffic passes.
import { ANNOTATION, COMPUTE_GROUP, IAM_GROUP, PROJECT_ID } from "../../apis/compute-firewall/names.ts";
import { FIREWALL_POLICIES } from "../../apis/compute-firewall/policies.ts";
import { fieldsIn, type Extent } from "../../core/extent.ts";

const RULE_FIELDS = `allow deny direction priority disabled networkRef resourceID enableLogging logConfig
  sourceRanges sourceTags sourceServiceAccounts destinationRanges targetTags targetServiceAccounts`
  .split(/\s+/)
  .map((field) => ["spec", field]);

const PROJECT = ["metadata", "annotations", PROJECT_ID];
const SAFEGUARDS = ["deletion-policy", "actuation-mode"].map((key) => [
  "metadata",
  "annotations",
  ANNOTATION + key,
]);
const NAMED = [["spec", "resourceID"], PROJECT];

/** Rules of Terraform and of listings are in the shape of a ComputeFirewall too. */
export const RULE_READS: readonly Extent[] = [
  ...fieldsIn(COMPUTE_GROUP, ["ComputeFirewall"], [...RULE_FIELDS, PROJECT, ...SAFEGUARDS]),
  ...fieldsIn("", ["google_compute_firewall", "compute#firewall"], [...RULE_FIELDS, PROJECT]),
  ...FIREWALL_POLICIES,
];

/** What a ComputeFirewall takes its project, network and accounts from. */
export const REFERENT_READS: readonly Extent[] = [
  ...fieldsIn(COMPUTE_GROUP, ["ComputeNetwork"], NAMED),
  ...fieldsIn(IAM_GROUP, ["IAMServiceAccount"], NAMED),
  ...fieldsIn("", ["Namespace"], [PROJECT]),
];
