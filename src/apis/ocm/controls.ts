/** What the generator writes into a Policy's annotations when nobody chooses. */
export const DEFAULT_CONTROLS = {
  categories: ["CM Configuration Management"],
  controls: ["CM-2 Baseline Configuration"],
  standards: ["NIST SP 800-53"],
};
