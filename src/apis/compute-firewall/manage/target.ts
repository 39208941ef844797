// Which cloud rule an object stands for, and whether it may.
import { identityOf } from "../../../core/identity.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { annotationOf, PROJECT_ID, resourceName, statedProject } from "../names.ts";

export interface RuleTarget {
  readonly project: string;
  readonly name: string;
}

export function targetPath({ project, name }: RuleTarget): string {
  return `projects/${project}/global/firewalls/${name}`;
}

/** The rule that the status says is this object's. Config Connector leaves only a `selfLink`. */
export function heldTarget(object: ValueMap): RuleTarget | undefined {
  const link = stringAt(object, "status", "managedRule") ?? stringAt(object, "status", "selfLink") ?? "";
  const [, project, name] = /(?:^|\/)projects\/([^/]+)\/global\/firewalls\/([^/]+)$/.exec(link) ?? [];
  return project && name ? { project, name } : undefined;
}

/** The rule that the object asks for. */
export function wantedTarget(object: ValueMap, namespace: ValueMap | undefined): RuleTarget {
  const own = annotationOf(object, PROJECT_ID) || heldTarget(object)?.project;
  return {
    project: own || (statedProject(object, namespace) ?? identityOf(object).namespace),
    name: resourceName(object),
  };
}

export type ProjectAccess = (namespace: string, project: string) => boolean;

/** `NAMESPACE=PROJECT` pairs between commas or spaces. Either side may end in `*`. Throws if one is malformed, or there is none. */
export function parseProjectAccess(text: string): ProjectAccess {
  const pairs = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((pair) => {
      const [, namespace, project] = /^([-a-z0-9]*\*?)=([-a-z0-9.:]*\*?)$/.exec(pair) ?? [];
      if (namespace && project) return { namespace, project };
      throw new Error(
        `--allowed-projects takes NAMESPACE=PROJECT pairs, each side perhaps ending in *, but has "${pair}"`,
      );
    });
  if (pairs.length === 0)
    throw new Error(
      "compute-firewall needs --allowed-projects, to say which namespaces may manage which projects, as in net=host-prod; '*=*' lets any manage any",
    );
  const fits = (pattern: string, name: string): boolean =>
    pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  return (namespace, project) =>
    pairs.some((pair) => fits(pair.namespace, namespace) && fits(pair.project, project));
}
