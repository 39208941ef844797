import {
  serversOf,
  type DeclaredGrant,
  type DeclaredTenancy,
} from "../../../apis/pass-secret/declared-tenancy.ts";
import {
  coversPath,
  isCredential,
  isFor,
  isGrantPath,
  isSystem,
  NAMESPACE_PATTERNS,
  OWN_NAMESPACE,
  permissionOf,
  type Tenancy,
} from "../../../apis/pass-secret/grants.ts";
import { storePathOf } from "../../../apis/pass-secret/pass-secret.ts";
import { SECRET_TYPES } from "../../../apis/pass-secret/secret-types.ts";
import { isDnsLabel } from "../../../core/names.ts";
import { didYouMean } from "../../../core/suggest.ts";
import type { Path } from "../../../core/value.ts";
import { isTemplated } from "../../../model/placed.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import { DATA, TARGET, type Claim, type SecretClaims } from "./claims.ts";

export const notGranted: Rule<SecretClaims> = {
  id: "secrets/not-granted",
  severity: "error",
  title: "No PassSecretGrant allows what a PassSecret asks for",
  explanation:
    "Outside the operator's namespace, a PassSecret needs a grant for its paths, target namespace and type. Token types and `kube-` targets need one everywhere. The grants of different releases do not add up. This is checked where the sources hold a grant or the operator's Deployment. Without the Deployment, any namespace may be the operator's: what only that one may do is a warning in a namespace that has grants, and a note elsewhere.",
  fix: "Widen a grant, add one, or change the PassSecret.",
  nist: ["AC-3"],
  *check({ claims, tenancy }) {
    if (tenancy.grants.length === 0 && tenancy.operators.length === 0) return;
    for (const claim of claims) {
      const { source, namespace, secret } = claim;
      const isTemplate = [namespace, secret.namespace, secret.type].some(
        (text) => !text || isTemplated(source, text),
      );
      if (source.intent === "applied" && !isTemplate) yield* judge(claim, tenancy);
    }
  },
};

function judge(claim: Claim, tenancy: DeclaredTenancy): Violation[] {
  const { grants, operators } = tenancy;
  const under = (home: string, isStrict: boolean): Violation[] =>
    denials(claim, { home, isStrict, grants, protectedSecrets: [] });
  const [server] = serversOf(claim, tenancy);
  const denied = under(server?.home ?? "", server?.isStrict ?? true);
  if (denied.length === 0)
    return server && operators.length > 0 && !operators.includes(server) ? [unshown(claim, server.home)] : [];
  if (operators.length > 0) return denied;
  const evenAtHome = under(claim.namespace, false);
  if (evenAtHome.length > 0) return evenAtHome;
  const severity = grants.some((grant) => isFor(grant, claim.namespace)) ? "warning" : "info";
  const unless = `unless ${claim.namespace} is the operator's namespace`;
  return denied.map((denial) => ({ ...denial, severity, hint: `${denial.hint}, ${unless}` }));
}

/** The sources show an operator, so a grant for another one may well be misspelt. */
function unshown({ source }: Claim, home: string): Violation {
  return {
    source,
    path: TARGET,
    severity: "warning",
    message: `only an operator in namespace ${home} may serve this PassSecret, and the sources show none there`,
    hint: "correct the grant's operatorNamespace, or add that release to the sources",
  };
}

function denials(claim: Claim, tenancy: Tenancy): Violation[] {
  const { source, keys, namespace } = claim;
  const permission = permissionOf(claim, tenancy);
  if (!("paths" in permission))
    return [
      {
        source,
        path: TARGET,
        message: permission.message,
        hint: "add a grant that names both namespaces and the type",
      },
    ];
  return keys.flatMap(({ key, path }) => {
    const entry = isTemplated(source, path) ? undefined : storePathOf(path);
    if (!entry || coversPath(permission.paths, entry)) return [];
    const message = `no PassSecretGrant lets namespace ${namespace} read the path of key ${key}`;
    return [{ source, path: [...DATA, key], message, hint: "add the entry's folder to a grant's paths" }];
  });
}

type Flaw = [Path, what: string, hint: string];

function* perGrant(
  { grants }: DeclaredTenancy,
  flawsOf: (grant: DeclaredGrant) => Iterable<Flaw>,
): Iterable<Violation> {
  for (const grant of grants) {
    for (const [path, what, hint] of flawsOf(grant))
      yield {
        source: grant.source,
        path: ["spec", ...path],
        message: `PassSecretGrant ${grant.name} ${what}`,
        hint,
      };
  }
}

export const invalidGrant: Rule<SecretClaims> = {
  id: "secrets/invalid-grant",
  severity: "error",
  title: "A PassSecretGrant lists something that can match nothing",
  explanation:
    "A path is a folder or an entry, without `.`, `..` or `*`. A namespace may end in `*`. The only placeholder is `{namespace}`, in paths and targets.",
  fix: "Write a folder as `teams/{namespace}/`: it covers all that is below it.",
  check: ({ tenancy }) => perGrant(tenancy, mistakesIn),
};

function* mistakesIn(grant: DeclaredGrant): Iterable<Flaw> {
  const known = [...SECRET_TYPES.keys()];
  const failing = (texts: readonly string[], isValid: (text: string) => boolean): [number, string][] =>
    [...texts.entries()].filter(([, text]) => !isTemplated(grant.source, text) && !isValid(text));
  const isPath = (path: string): boolean =>
    isGrantPath(path) && !/[{}]/.test(path.replaceAll(OWN_NAMESPACE, ""));
  for (const [i, path] of failing(grant.paths, isPath))
    yield [
      ["paths", i],
      `has the path "${path}", which is no folder or entry`,
      "write a folder, such as teams/{namespace}/",
    ];
  for (const field of ["namespaces", "targetNamespaces"] as const) {
    for (const [i, name] of failing(grant[field], (text) => NAMESPACE_PATTERNS[field].test(text)))
      yield [
        [field, i],
        `has "${name}", which names no namespace`,
        "write a name, or the start of one and *",
      ];
  }
  for (const [, name] of failing(grant.release === undefined ? [] : [grant.release], isDnsLabel))
    yield [
      ["operatorNamespace"],
      `belongs to "${name}", which names no namespace`,
      "write the namespace in which the operator runs",
    ];
  for (const [i, type] of failing(grant.types ?? [], (text) => SECRET_TYPES.has(text)))
    yield [
      ["types", i],
      `has the unknown type "${type}"`,
      didYouMean(type, known, `use one of ${known.join(", ")}`),
    ];
}

export const broadGrant: Rule<SecretClaims> = {
  id: "secrets/broad-grant",
  severity: "warning",
  title: "A PassSecretGrant reaches far beyond one team",
  explanation:
    "It opens the whole store, shares entries with every namespace, lets Secrets be written in any namespace or a `kube-` one, or allows a type that is a credential for the cluster. Whoever can write a PassSecret in a granted namespace can do all that the grant allows.",
  fix: "Name the namespaces and folders, or tie them together with `{namespace}`. If it is intended, waive the finding.",
  nist: ["AC-6"],
  check: ({ tenancy }) => perGrant(tenancy, risksIn),
};

function* risksIn({ namespaces, paths, targetNamespaces, types = [] }: DeclaredGrant): Iterable<Flaw> {
  for (const [i, path] of paths.entries()) {
    if (path === "/") yield [["paths", i], "opens the whole store", "list the folders that are needed"];
    else if (namespaces.includes("*") && !path.includes(OWN_NAMESPACE))
      yield [
        ["paths", i],
        `lets every namespace read ${path}`,
        "name the namespaces, or put {namespace} in the path",
      ];
  }
  for (const [i, target] of targetNamespaces.entries()) {
    if (target !== "*" && !isSystem(target)) continue;
    const where = target === "*" ? "any namespace" : target;
    yield [
      ["targetNamespaces", i],
      `lets Secrets be written in ${where}`,
      "list only the team's own namespaces",
    ];
  }
  for (const [i, type] of types.entries()) {
    if (isCredential(type))
      yield [["types", i], `allows ${type}, a credential for the cluster`, "remove the type"];
  }
}
