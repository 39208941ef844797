import { describeObject, identityOf } from "../../../core/identity.ts";
import { isDnsLabel, isDnsSubdomain, isLabelKey, isLabelValue } from "../../../core/names.ts";
import { stringAt, type Path } from "../../../core/value.ts";
import { isTemplated, type Placed } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import { TARGET, type Claim, type SecretClaims } from "./claims.ts";

export const invalidTarget: Rule<SecretClaims> = {
  id: "secrets/invalid-target",
  severity: "error",
  title: "A PassSecret gives its Secret a name, namespace or label that Kubernetes refuses",
  explanation: "The CRD accepts any text here, so the mistake shows only when the Secret fails to appear.",
  fix: "Use lower-case letters, digits and `-` in names, and Kubernetes's syntax in labels.",
  *check({ claims }) {
    for (const claim of claims) {
      for (const [path, what, hint] of flawsOf(claim)) {
        const message = `the Secret's ${what} is not valid`;
        yield { source: claim.source, path: [...TARGET, "metadata", ...path], message, hint };
      }
    }
  },
};

function* flawsOf({ source, secret }: Claim): Iterable<[Path, what: string, hint: string]> {
  const fails = (text: string | undefined, isValid: (text: string) => boolean): boolean =>
    text !== undefined && !isTemplated(source, text) && !isValid(text);
  const written = (field: string): string | undefined =>
    stringAt(source.object, ...TARGET, "metadata", field);
  if (fails(written("name"), isDnsSubdomain))
    yield [["name"], `name "${secret.name}"`, "use at most 253 lower-case letters, digits, - and ."];
  if (fails(written("namespace"), isDnsLabel))
    yield [
      ["namespace"],
      `namespace "${secret.namespace}"`,
      "use at most 63 lower-case letters, digits and -",
    ];
  const syntax = "use at most 63 letters, digits, -, _ and ., with a letter or digit at each end";
  for (const [key, value] of Object.entries(secret.labels)) {
    if (fails(key, isLabelKey) || fails(value, isLabelValue)) yield [["labels", key], `label ${key}`, syntax];
  }
  for (const key of Object.keys(secret.annotations)) {
    if (fails(key.toLowerCase(), isLabelKey)) yield [["annotations", key], `annotation key ${key}`, syntax];
  }
}

export const contestedSecret: Rule<SecretClaims> = {
  id: "secrets/contested-secret",
  severity: "error",
  title: "Two objects claim one Secret",
  explanation:
    "Two PassSecrets at one destination manage the same Secret, or a PassSecret manages one that is also applied as a manifest. Only one of them can own it.",
  fix: "Give each its own Secret, or put all of the keys in one PassSecret.",
  *check({ claims, secrets }) {
    const owners = new Map<string, Placed>();
    for (const source of secrets) {
      const { namespace, name } = identityOf(source.object);
      owners.set(`${namespace}/${name}`, source);
    }
    for (const { source, secret } of claims) {
      const target = `${secret.namespace}/${secret.name}`;
      if (source.intent !== "applied" || !secret.name || isTemplated(source, target)) continue;
      const owner = owners.get(target);
      if (!owner) owners.set(target, source);
      if (!owner || describeObject(owner.object) === describeObject(source.object)) continue;
      const other = owner.object.kind === "Secret" ? "a manifest" : describeObject(owner.object);
      yield {
        source,
        path: [...TARGET, "metadata", "name"],
        message: `Secret ${target} is claimed by ${describeObject(source.object)} and by ${other}`,
        hint: "give each its own Secret, or put all of the keys in one PassSecret",
        related: [{ source: owner, path: ["metadata", "name"], message: "the other claim" }],
      };
    }
  },
};
