import { configMap, manifests } from "../support/rule-examples.ts";

const data = (text) => manifests(configMap(undefined, `data:\n  ${text}`));

export const EXAMPLES = {
  "yaml/dialects-differ": manifests(configMap(undefined, "immutable: «yes→true»")),
  "yaml/duplicate-key": data("size: small\n  «size→colour»: large"),
  "yaml/limit": manifests(
    `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: «${"[".repeat(301)}${"]".repeat(301)}→[[]]»\n`,
  ),
  "yaml/not-an-object": manifests(
    configMap(),
    "«[→»{apiVersion: v1, kind: Namespace, metadata: {name: web}}«]→»\n",
  ),
  "yaml/syntax": data("size: «small: →»large"),
  "yaml/unquoted-template": { ...data(`size: «{{ .Size }}→'{{ .Size }}'»`), command: "check all.yaml" },
};
