const MIB = 1024 * 1024;

/** Bounds on input, each far above real use. `docs/limits.md` lists them for users. */
export const LIMITS = {
  fileBytes: 64 * MIB,
  /** The files of one Git revision, which `diff` writes to a temporary folder. */
  revisionBytes: 4096 * MIB,
  /** GitHub sends no more than 25 MB. */
  webhookBytes: 25 * MIB,
  /** The deepest published CRDs stay under 100 levels. */
  yamlDepth: 300,
  /** How much anchors, aliases and `<<` may add to one file. */
  yamlExpansionBytes: 16 * MIB,
  /** All the objects of one root, with shared parts counted each time. */
  rootBytes: 256 * MIB,
  /** One run of Kustomize, whose time grows with the square of the number of objects. */
  kustomizeSeconds: 120,
  /** Kustomizations and generators that include one another. */
  includeDepth: 64,
  /** What one access file may expand to: namespaces, roles and subjects multiply. */
  accessObjects: 200_000,
  accessBytes: 64 * MIB,
  /** Brackets, blocks and directives in HCL text, and the levels of one value. */
  hclNesting: 200,
  /** Nested expressions, counted through the references between them. */
  hclEvaluationDepth: 500,
  /** Expressions evaluated and elements visited, for one root module. */
  hclSteps: 10_000_000,
  /** One string or collection, with shared parts counted each time. */
  hclValueBytes: 64 * MIB,
  /** The power of ten of a number, which HCL prints in full. */
  hclExponent: 10_000,
  /** OpenTofu's own limit on `range`. */
  hclRangeItems: 1024,
  hclProductItems: 250_000,
  /** `templatefile` and `templatestring` within one another. */
  hclTemplateDepth: 64,
  /** Folders that one kustomization reaches, each counted as often as it is included. */
  includeCount: 100_000,
  /** The instances that one `count` or `for_each` makes. */
  terraformRepetition: 50_000,
  /** Instances of resources and modules, in one root module. */
  terraformInstances: 100_000,
  terraformModuleDepth: 32,
  /** The hops of an access chain that a report spells out. */
  chainHops: 20,
  /** Blocks and parentheses in a policy template, calls of `template`, and the levels of one value. */
  templateNesting: 200,
  /** Actions run and elements visited, in rendering one template once. */
  templateSteps: 5_000_000,
  /** What one template prints, and any string that it builds. */
  templateBytes: 16 * MIB,
  /** The parts of one list of traffic. Crossing rules can make a cubic number of them. */
  trafficFlows: 1000,
  /** Different results of one hub template that offline analyses follow, each being a group of clusters. */
  hubTemplateVariants: 100,
  /** Deployers that send one another, each inside the last. */
  deliveryDepth: 16,
  /** Kubernetes's own limit on the data of a Secret. */
  secretBytes: MIB,
  /** An entry of a `pass` store, both encrypted and unpacked. */
  storeEntryBytes: 4 * MIB,
  storePathLength: 4096,
  /** Links followed for one path, as in Linux. */
  storeLinks: 40,
} as const;

export function inMebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
