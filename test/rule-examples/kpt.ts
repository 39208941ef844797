import { configMap, object } from "../support/rule-examples.ts";

const mutator =
  "pipeline:\n  mutators:\n    - {image: example.invalid/«set-labels→apply-setters»:v1, configMap: {team: web}}";

export const EXAMPLES = {
  "kpt/function": {
    files: { "app/Kptfile": object("kpt.dev/v1", "Kptfile", "app", mutator), "app/all.yaml": configMap() },
  },
};
