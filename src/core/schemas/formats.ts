// The fields of the custom kinds that fleetward works with, so that they are checked without their CRDs.
import { APPS_GROUP, CLUSTER_GROUP, POLICY_GROUP } from "../well-known.ts";
import type { Notation } from "./notation.ts";

const STRINGS = ["string"];
const OPEN = { "*": "any" };
const REMEDIATION = "inform|enforce|Inform|Enforce";
/** Only for a template inside a Policy, whose controller replaces it before the cluster sees it. */
const TEMPLATE_REMEDIATION = `${REMEDIATION}|InformOnly|informonly|informOnly`;
const SEVERITY = "low|medium|high|critical|Low|Medium|High|Critical";
const MUST_HAVE = "musthave|mustonlyhave|Musthave|Mustonlyhave|MustHave|MustOnlyHave";
const VERDICT = "Compliant|NonCompliant";
const TAINT_EFFECT = "NoSelect|PreferNoSelect|NoSelectIfNew";

const DEPENDENCIES = [
  {
    "apiVersion!": "string",
    "kind!": "string",
    "name!": "string",
    namespace: "string",
    "compliance!": `${VERDICT}|Pending`,
  },
];

const POLICY = {
  "disabled!": "boolean",
  remediationAction: REMEDIATION,
  copyPolicyMetadata: "boolean",
  dependencies: DEPENDENCIES,
  hubTemplateOptions: { serviceAccountName: "string" },
  "policy-templates!": [
    { "objectDefinition!": OPEN, extraDependencies: DEPENDENCIES, ignorePending: "boolean" },
  ],
};

const CONFIGURATION_POLICY = {
  remediationAction: TEMPLATE_REMEDIATION,
  severity: SEVERITY,
  pruneObjectBehavior: "None|DeleteIfCreated|DeleteAll",
  customMessage: { compliant: "string", noncompliant: "string" },
  evaluationInterval: { compliant: "interval", noncompliant: "interval" },
  namespaceSelector: {
    include: STRINGS,
    exclude: STRINGS,
    matchLabels: { "*": "string" },
    matchExpressions: ["#LabelSelectorRequirement"],
    terminatingInclusion: "Default|IfMatch|Never",
  },
  "object-templates-raw": "string",
  "object-templates": [
    {
      "complianceType!": `${MUST_HAVE}|mustnothave|Mustnothave|MustNotHave`,
      metadataComplianceType: MUST_HAVE,
      "objectDefinition!": OPEN,
      objectSelector: "#LabelSelector",
      recordDiff: "InStatus|Log|None",
      recreateOption: "None|IfRequired|Always",
    },
  ],
};

const OPERATOR_POLICY = {
  remediationAction: TEMPLATE_REMEDIATION,
  severity: SEVERITY,
  "complianceType!": "musthave|mustnothave",
  "subscription!": OPEN,
  operatorGroup: OPEN,
  "upgradeApproval!": "Automatic|None",
  versions: STRINGS,
  removalBehavior: {
    clusterServiceVersions: "string",
    customResourceDefinitions: "string",
    operatorGroups: "string",
    subscriptions: "string",
  },
  complianceConfig: {
    catalogSourceUnhealthy: VERDICT,
    deploymentsUnavailable: VERDICT,
    deprecationsPresent: VERDICT,
    minorChannelUpgradeAvailable: VERDICT,
    upgradesAvailable: VERDICT,
  },
};

const POLICY_SET = {
  description: "string",
  "policies!": STRINGS,
  exclusions: [{ "policyName!": "string", "clusterNames!": STRINGS, reason: "string" }],
};

const PLACEMENT_BINDING = {
  "placementRef!": {
    "apiGroup!": `${CLUSTER_GROUP}|${APPS_GROUP}`,
    "kind!": "Placement|PlacementRule",
    "name!": "string",
  },
  "subjects!": [
    { "apiGroup!": `${POLICY_GROUP}|${POLICY_GROUP}`, "kind!": "Policy|PolicySet", "name!": "string" },
  ],
  bindingOverrides: { remediationAction: "enforce|Enforce" },
  subFilter: "restricted|restricted",
};

const CLUSTER_SELECTOR = {
  labelSelector: "#LabelSelector",
  claimSelector: { matchExpressions: ["#LabelSelectorRequirement"] },
};

const PLACEMENT = {
  clusterSets: STRINGS,
  numberOfClusters: "integer",
  predicates: [
    { requiredClusterSelector: { ...CLUSTER_SELECTOR, celSelector: { celExpressions: STRINGS } } },
  ],
  tolerations: [
    {
      key: "string",
      operator: "Equal|Exists",
      value: "string",
      effect: TAINT_EFFECT,
      tolerationSeconds: "integer",
    },
  ],
  prioritizerPolicy: {
    mode: "string",
    configurations: [
      {
        "scoreCoordinate!": {
          type: "BuiltIn|AddOn",
          builtIn: "string",
          addOn: { "resourceName!": "string", "scoreName!": "string" },
        },
        weight: "integer",
      },
    ],
  },
  spreadPolicy: {
    spreadConstraints: [
      {
        "topologyKey!": "string",
        "topologyKeyType!": "Label|Claim",
        maxSkew: "integer",
        whenUnsatisfiable: "DoNotSchedule|ScheduleAnyway",
      },
    ],
  },
  decisionStrategy: {
    groupStrategy: {
      clustersPerDecisionGroup: "int-or-string",
      decisionGroups: [{ "groupName!": "string", "groupClusterSelector!": CLUSTER_SELECTOR }],
    },
  },
  scoreRateLimit: "string",
  sortBy: "ClusterName|Score",
};

const PLACEMENT_RULE = {
  clusterSelector: "#LabelSelector",
  clusters: [{ "name!": "string" }],
  clusterConditions: [{ type: "string", status: "string" }],
  clusterReplicas: "integer",
  resourceHint: { type: "string", order: "string" },
  schedulerName: "string",
  policies: ["#ObjectReference"],
};

const MANAGED_CLUSTER = {
  hubAcceptsClient: "boolean",
  leaseDurationSeconds: "integer",
  managedClusterClientConfigs: [{ "url!": "string", caBundle: "base64" }],
  taints: [{ "key!": "string", value: "string", "effect!": TAINT_EFFECT, timeAdded: "string" }],
};

const MANAGED_CLUSTER_SET = {
  clusterSelector: {
    selectorType: "ExclusiveClusterSetLabel|LabelSelector",
    labelSelector: "#LabelSelector",
  },
  managedNamespaces: [{ "name!": "string" }],
};

const PASS_SECRET = {
  "encryptedData!": { "*": "string" },
  "managedSecret!": {
    apiVersion: "string",
    kind: "string",
    "metadata!": {
      "name!": "string",
      "namespace!": "string",
      labels: { "*": "string" },
      annotations: { "*": "string" },
    },
    type: "string",
    immutable: "boolean",
  },
  values: { "*": { format: "Trimmed|Raw|FirstLine", field: "string", omit: "boolean" } },
  templates: { "*": "string" },
  recreate: "boolean",
  deletionPolicy: "Delete|Retain",
  rolloutRestart: "boolean",
};

const PASS_SECRET_GRANT = {
  operatorNamespace: "string",
  "namespaces!": STRINGS,
  "paths!": STRINGS,
  targetNamespaces: STRINGS,
  types: STRINGS,
};

const REFERENCE = { external: "string", name: "string", namespace: "string" };
const TRAFFIC = [{ "protocol!": "string", ports: STRINGS }];

const COMPUTE_FIREWALL = {
  resourceID: "string",
  description: "string",
  "networkRef!": REFERENCE,
  direction: "string",
  priority: "integer",
  disabled: "boolean",
  allow: TRAFFIC,
  deny: TRAFFIC,
  sourceRanges: STRINGS,
  destinationRanges: STRINGS,
  sourceTags: STRINGS,
  targetTags: STRINGS,
  sourceServiceAccounts: [REFERENCE],
  targetServiceAccounts: [REFERENCE],
  enableLogging: "boolean",
  logConfig: { "metadata!": "string" },
};

const CLUSTER_SCOPED = /(ManagedCluster|ManagedClusterSet|PassSecretGrant)$/;

/** Whether it is a kind of the formats that lives in a namespace. Their CRDs are seldom among the sources. */
export function isNamespacedFormat(apiVersion: string, kind: string): boolean {
  return Object.hasOwn(FORMAT_KINDS, `${apiVersion} ${kind}`) && !CLUSTER_SCOPED.test(kind);
}

/** Each kind's fields besides `apiVersion`, `kind`, `metadata` and `status`. */
export const FORMAT_KINDS: Readonly<Record<string, Readonly<Record<string, Notation>>>> = {
  [`${POLICY_GROUP}/v1 Policy`]: { "spec!": POLICY },
  [`${POLICY_GROUP}/v1 ConfigurationPolicy`]: { "spec!": CONFIGURATION_POLICY },
  [`${POLICY_GROUP}/v1beta1 OperatorPolicy`]: { spec: OPERATOR_POLICY },
  [`${POLICY_GROUP}/v1beta1 PolicySet`]: { "spec!": POLICY_SET },
  [`${POLICY_GROUP}/v1 PlacementBinding`]: PLACEMENT_BINDING,
  [`${CLUSTER_GROUP}/v1beta1 Placement`]: { "spec!": PLACEMENT },
  [`${CLUSTER_GROUP}/v1 ManagedCluster`]: { spec: MANAGED_CLUSTER },
  [`${CLUSTER_GROUP}/v1beta2 ManagedClusterSet`]: { spec: MANAGED_CLUSTER_SET },
  [`${CLUSTER_GROUP}/v1beta2 ManagedClusterSetBinding`]: { spec: { clusterSet: "string" } },
  [`${APPS_GROUP}/v1 PlacementRule`]: { "spec!": PLACEMENT_RULE },
  "secrets.premiscale.com/v1alpha1 PassSecret": { "spec!": PASS_SECRET },
  "fleetward.dev/v1alpha1 PassSecretGrant": { "spec!": PASS_SECRET_GRANT },
  "compute.cnrm.cloud.google.com/v1beta1 ComputeFirewall": { "spec!": COMPUTE_FIREWALL },
};
