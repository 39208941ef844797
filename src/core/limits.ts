const MIB = 1024 * 1024;

/** Bounds on input, each far above real use. `docs/limits.md` lists them for users. */
export const LIMITS = {
  fileBytes: 64 * MIB,
  /** The deepest published CRDs stay under 100 levels. */
  yamlDepth: 300,
  /** How much anchors, aliases and `<<` may add to one file. */
  yamlExpansionBytes: 16 * MIB,
  /** Kustomizations and generators that include one another. */
  includeDepth: 64,
  /** What one access file may expand to: namespaces, roles and subjects multiply. */
  accessObjects: 200_000,
  accessBytes: 64 * MIB,
} as const;

export function inMebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
