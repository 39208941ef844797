// Turns a question in kubectl's words into the request that the API server would authorize.
import { resourceSpelt, type ApiResource } from "../../core/api-resources.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import type { Request } from "./authorize.ts";
import { BUILTIN_GROUPS, VIRTUAL_RESOURCES } from "./known-resources.ts";
import { CLUSTER_WIDE, type Permission } from "./model.ts";
import { PATH_VERBS, RESOURCE_VERBS } from "./verbs.ts";

export interface Spelling {
  readonly verb: string;
  /** `po`, `deploy.apps/web`, `pods/log` or a path such as `/metrics`. */
  readonly resource: string;
  readonly name?: string;
  readonly subresource?: string;
  /** `CLUSTER_WIDE` for all namespaces at once. Without it, `default`. */
  readonly namespace?: string;
}

/** What resource names are looked up in. */
export interface Vocabulary {
  readonly resources: readonly ApiResource[];
  /** They name the resources of extensions whose CRDs are not in the sources. */
  readonly rules: readonly Permission[];
}

type Target = Pick<ApiResource, "group" | "plural" | "subresources" | "isNamespaced">;

/** Throws for a slip, since the answer to it would be a "no" that means nothing. */
export function requestSpelt(spelling: Spelling, vocabulary: Vocabulary): Request {
  const { verb, resource } = spelling;
  if (!resource.startsWith("/")) return resourceRequest(spelling, vocabulary);
  if (spelling.name || spelling.subresource) throw new Error("a path takes no name and no --subresource");
  checkVerb(verb, PATH_VERBS, vocabulary);
  return { verb, path: resource };
}

function resourceRequest(spelling: Spelling, vocabulary: Vocabulary): Request {
  const { verb } = spelling;
  checkVerb(verb, RESOURCE_VERBS, vocabulary);
  const [type = "", ...rest] = spelling.resource.split("/");
  const target = targetSpelt(type, vocabulary);
  const suffix = rest.join("/");
  // kubectl reads `pods/exec` as a pod called exec, and so answers a question that nobody meant.
  const isSubresource =
    !spelling.subresource && (Boolean(spelling.name) || isSubresourceOf(target, suffix, vocabulary));
  if (suffix && spelling.name && spelling.subresource) throw new Error("give the name only once");
  const name = spelling.name || (isSubresource ? "" : suffix);
  const subresource = spelling.subresource || (isSubresource ? suffix : "");
  checkSubresource(target, subresource, vocabulary);
  const namespace = namespaceFor(target, name, spelling);
  return { verb, group: target.group, resource: target.plural, subresource, name, namespace };
}

function isSubresourceOf({ plural, subresources }: Target, word: string, { rules }: Vocabulary): boolean {
  return (
    subresources.includes(word) || rules.some(({ resources }) => resources.includes(`${plural}/${word}`))
  );
}

function checkSubresource(target: Target, word: string, vocabulary: Vocabulary): void {
  const meant = word && !isSubresourceOf(target, word, vocabulary) && closest(word, target.subresources);
  if (meant) throw new Error(`${target.plural} have no subresource "${word}": did you mean "${meant}"?`);
}

/** kubectl sends a namespace even where the real request has none, and can then be told yes in error. */
function namespaceFor(target: Target, name: string, { verb, namespace }: Spelling): string {
  if (target.isNamespaced) return namespace ?? "default";
  if (target.plural === "namespaces" && target.group === "") return name;
  // These are asked on behalf of an object in a namespace.
  return verb === "bind" || verb === "use" ? (namespace ?? CLUSTER_WIDE) : CLUSTER_WIDE;
}

function checkVerb(verb: string, known: readonly string[], { rules }: Vocabulary): void {
  if (verb === "*" || known.includes(verb) || rules.some(({ verbs }) => verbs.includes(verb))) return;
  const meant = closest(verb, known);
  const advice = meant ? `did you mean "${meant}"?` : `use one of ${known.slice(0, 8).join(", ")}`;
  throw new Error(`neither Kubernetes nor any role has the verb "${verb}": ${advice}`);
}

function targetSpelt(type: string, { resources, rules }: Vocabulary): Target {
  const served = resourceSpelt(resources, type);
  if (served) return served;
  const [plural = "", ...parts] = type.toLowerCase().split(".");
  const [group, ...others] = groupsOf(plural, parts.join("."), rules);
  if (plural && group !== undefined && others.length === 0)
    return { group, plural, subresources: [], isNamespaced: VIRTUAL_RESOURCES.get(plural) !== group };
  const home = resources.find((one) => one.plural === plural);
  const advice = home
    ? `did you mean "${[plural, home.group].filter(Boolean).join(".")}"?`
    : didYouMean(
        plural,
        resources.map((one) => one.plural),
        `add its API group, as in ${plural}.${others[0] ?? "example.com"}`,
      );
  throw new Error(`no one resource is known as "${type}": ${advice}`);
}

/** The groups that may have a resource which discovery does not list. */
function groupsOf(plural: string, written: string, rules: readonly Permission[]): string[] {
  const virtual = VIRTUAL_RESOURCES.get(plural);
  const naming = rules.filter((rule) => rule.resources.includes(plural));
  const known =
    virtual === undefined ? [...new Set(naming.flatMap(({ apiGroups }) => apiGroups))] : [virtual];
  if (plural === "*" || !BUILTIN_GROUPS.has(written)) return [written];
  return written ? known.filter((group) => group === written) : known;
}
