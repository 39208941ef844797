import { childOf, isList, isMap, listAt, mapAt, stringAt, valueAt, type Value } from "../../../core/value.ts";

/**
 * The sensitive values of a plan or a state, each as a whole. Every `yaml_body` is one, and the names in it are
 * not, unless they are a sensitive variable or attribute too.
 */
export function sensitiveWordsIn(document: Value): string[] {
  const declared = mapAt(document, "configuration", "root_module", "variables");
  const variables = Object.entries(declared).flatMap(([name, variable]) =>
    marked(valueAt(document, "variables", name, "value"), childOf(variable, "sensitive")),
  );
  const modules = ["planned_values", "values"].map((top) => mapAt(document, top, "root_module"));
  return [...variables, ...modules.flatMap(inModule)];
}

function inModule(module: Value): string[] {
  // No sentence quotes a Secret's data, which often holds everyday words.
  const resources = listAt(module, "resources").filter(
    (each) => !stringAt(each, "type")?.startsWith("kubernetes_secret"),
  );
  return [
    ...resources.flatMap((each) => marked(childOf(each, "values"), childOf(each, "sensitive_values"))),
    ...listAt(module, "child_modules").flatMap(inModule),
  ];
}

/** `marks` has the shape of the value, down to each `true`. */
function marked(value: Value | undefined, marks: Value | undefined): string[] {
  if (!marks || value === undefined || value === null) return [];
  const isWhole = marks === true;
  const below = (item: Value, step: string | number): string[] =>
    marked(item, isWhole || childOf(marks, step));
  if (isList(value)) return value.flatMap(below);
  if (isMap(value))
    return Object.entries(value).flatMap(([key, item]) => [...(isWhole ? [key] : []), ...below(item, key)]);
  return isWhole ? [String(value)] : [];
}
