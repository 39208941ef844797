import { readOptions, secretKeys } from "../../../apis/pass-secret/options.ts";
import { isSecretKey, SECRET_TYPES } from "../../../apis/pass-secret/secret-types.ts";
import { optionFlaws } from "../../../apis/pass-secret/values.ts";
import { closest, didYouMean } from "../../../core/suggest.ts";
import { mapAt } from "../../../core/value.ts";
import { someOf } from "../../../core/words.ts";
import { isFragment, isTemplated } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import { DATA, TARGET, type SecretClaims } from "./claims.ts";

export const invalidKey: Rule<SecretClaims> = {
  id: "secrets/invalid-key",
  severity: "error",
  title: "A PassSecret has a key that no Secret can have",
  explanation:
    "The keys of `encryptedData` become the Secret's keys. The API server refuses the whole Secret if one is not made of letters, digits, `-`, `_` and `.`, or is longer than 253 characters.",
  fix: "Rename the key. The Secret's key comes first, and the store path second.",
  *check({ claims }) {
    for (const { source, keys } of claims) {
      for (const { key, path } of keys) {
        if (isSecretKey(key) || isTemplated(source, key)) continue;
        const isSwapped = key.includes("/") && isSecretKey(path);
        yield {
          source,
          path: [...DATA, key],
          message: `"${key}" cannot be a key of a Secret`,
          hint: isSwapped ? "write KEY: STORE/PATH, not the reverse" : "use letters, digits, -, _ and .",
        };
      }
    }
  },
};

export const invalidOption: Rule<SecretClaims> = {
  id: "secrets/invalid-option",
  severity: "error",
  title: "A PassSecret's `values` or `templates` do not fit its keys",
  explanation:
    "Each key of `values`, and each `$(KEY)` in a template, must be a key of `encryptedData`. The operator writes nothing for a PassSecret with such a mistake.",
  fix: "Correct the key. In a template, write `$$(` for a plain `$(`.",
  *check({ claims }) {
    for (const { source, keys } of claims.filter((claim) => !isFragment(claim.source))) {
      const names = keys.map(({ key }) => key);
      if (names.some((name) => isTemplated(source, name))) continue;
      for (const [path, message] of optionFlaws(names, readOptions(source.object)))
        yield {
          source,
          path: ["spec", ...path],
          message,
          hint: `correct it; encryptedData has ${someOf(names, 10) || "no keys"}`,
        };
    }
  },
};

export const unknownType: Rule<SecretClaims> = {
  id: "secrets/unknown-type",
  severity: "error",
  title: "A PassSecret asks for a type of Secret that its CRD does not allow",
  explanation: "The type is case-sensitive, and must be `Opaque` or one of Kubernetes's own types.",
  fix: "Correct the type, or leave it out for `Opaque`.",
  *check({ claims }) {
    const known = [...SECRET_TYPES.keys()];
    for (const { source, secret } of claims) {
      if (SECRET_TYPES.has(secret.type) || isTemplated(source, secret.type)) continue;
      const meant = known.find((type) => type.endsWith(`/${secret.type.toLowerCase()}`)) ?? secret.type;
      yield {
        source,
        path: [...TARGET, "type"],
        message: `"${secret.type}" is not a type of Secret that a PassSecret can make`,
        hint: didYouMean(meant, known, `use one of ${known.join(", ")}`),
      };
    }
  },
};

export const missingKey: Rule<SecretClaims> = {
  id: "secrets/missing-key",
  severity: "error",
  title: "A PassSecret lacks a key or annotation that its type of Secret requires",
  explanation:
    "The PassSecret is accepted, but its Secret is refused or useless: `kubernetes.io/tls`, for example, needs both `tls.crt` and `tls.key`.",
  fix: "Add the keys to `encryptedData`, or use the type `Opaque`.",
  *check({ claims }) {
    for (const { source, secret } of claims.filter((claim) => !isFragment(claim.source))) {
      const { keys = [], annotation } = SECRET_TYPES.get(secret.type) ?? {};
      const given = secretKeys(Object.keys(mapAt(source.object, ...DATA)), readOptions(source.object));
      const absent = keys.filter((choice) => !choice.some((key) => given.includes(key)));
      const at = { source, path: [...TARGET, "type"] };
      if (annotation && !secret.annotations[annotation]) {
        const message = `a Secret of type ${secret.type} needs the annotation ${annotation}`;
        yield { ...at, message, hint: "add it to managedSecret.metadata.annotations" };
      }
      if (absent.length === 0) continue;
      const wanted = absent.map((choice) => choice.join(" or ")).join(" and ");
      const typo = given.find((key) => closest(key, absent.flat()) && !keys.flat().includes(key));
      yield {
        ...at,
        message: `a Secret of type ${secret.type} needs ${wanted}`,
        hint: typo ? `correct the key "${typo}"` : `add ${wanted} to encryptedData, or use the type Opaque`,
      };
    }
  },
};

export const clusterCredential: Rule<SecretClaims> = {
  id: "secrets/cluster-credential",
  severity: "warning",
  title: "A PassSecret creates a credential for the cluster itself",
  explanation:
    "Kubernetes fills a `service-account-token` Secret with a token that never expires, and accepts a bootstrap token as a login. Whoever can read the Secret holds that identity.",
  fix: "Use short-lived projected tokens. If this one is intended, waive the finding.",
  nist: ["IA-5"],
  *check({ claims }) {
    for (const { source, secret } of claims) {
      const credential = SECRET_TYPES.get(secret.type)?.credential;
      if (!credential) continue;
      yield {
        source,
        path: [...TARGET, "type"],
        message: `Secret ${secret.namespace}/${secret.name} will be ${credential}`,
        hint: "use a short-lived token instead, or waive this with a reason",
      };
    }
  },
};
