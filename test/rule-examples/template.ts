import {
  configMap,
  FLAGS,
  inProduction,
  INVENTORY,
  manifests,
  musthave,
  policy,
  withFiles,
} from "../support/rule-examples.ts";

/** A hub template that is filled in for a cluster of the inventory. */
const onHub = (action) =>
  withFiles(
    INVENTORY,
    manifests(
      policy("p", { content: musthave(FLAGS.replace("strict", `'{{hub ${action} hub}}'`)) }),
      inProduction("p"),
    ),
  );

export const EXAMPLES = {
  "template/failed": onHub('«fail→print» "strict"'),
  "template/invalid-output": onHub(`"«\\x27→»strict"`),
  "template/limit": onHub(`«${"(".repeat(201)}→(»print "strict"«${")".repeat(201)}→)»`),
  "template/refused-function": onHub('«env→print» "MODE"'),
  "template/syntax": onHub('(print "strict"«→)»'),
  "template/unknown": {
    ...withFiles(
      { "east/all.yaml": configMap("web/flags", "data: {mode: strict}") },
      onHub('«fromConfigMap "policies" "flags"→print» "strict"'),
    ),
    command: "audit all.yaml --snapshot east",
    isCause: true,
  },
  "template/unknown-function": onHub('«uper→upper» "strict"'),
};
