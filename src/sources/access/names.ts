import { errorAt, type Finding } from "../../core/finding.ts";
import { isDnsLabel, isDnsSubdomain } from "../../core/names.ts";
import { within } from "../../core/origin.ts";
import type { AccessModel, Word } from "../../apis/rbac/access-model.ts";

interface NameRule {
  readonly noun: string;
  readonly accepts: (name: string) => boolean;
  readonly hint: string;
}

const NAMESPACE: NameRule = {
  noun: "namespace",
  accepts: isDnsLabel,
  hint: "use up to 63 lower-case letters, digits and hyphens; patterns such as * are not expanded",
};
const ACCOUNT: NameRule = {
  noun: "service account name",
  accepts: isDnsSubdomain,
  hint: "use up to 253 lower-case letters, digits, hyphens and dots",
};
const TOKEN_SECRET: NameRule = { ...ACCOUNT, noun: "Secret name", hint: "shorten the account's name" };
const RBAC: NameRule = {
  noun: "name for a role or binding",
  accepts: (name) => !/^\.{0,2}$|[/%]/.test(name),
  hint: "write a name without / or %",
};
const SUFFIX: NameRule = { ...RBAC, noun: "part of a binding's name", accepts: (name) => !/[/%]/.test(name) };
const SUBJECT: NameRule = {
  noun: "user or group name",
  accepts: (name) => name !== "",
  hint: "write a name",
};

/** The names that an API server would refuse, halfway through an apply. */
export function checkNames({ roles, serviceAccounts, bindings }: AccessModel): Finding[] {
  const findings: Finding[] = [];
  const check = (word: Word, rule: NameRule): void => {
    if (!rule.accepts(word.object)) findings.push(invalidName(word, rule));
  };
  for (const { scope } of [...roles, ...bindings])
    scope?.namespaces.forEach((word) => check(word, NAMESPACE));
  for (const { name } of roles) check(name, RBAC);
  for (const { name, namespace, tokenSecret } of serviceAccounts) {
    check(name, ACCOUNT);
    check(namespace, NAMESPACE);
    if (tokenSecret && ACCOUNT.accepts(name.object)) check({ ...name, object: tokenSecret }, TOKEN_SECRET);
  }
  for (const { naming, roles: granted, subjects } of bindings) {
    check(naming.text, naming.exact ? RBAC : SUFFIX);
    for (const { name } of granted) check(name, RBAC);
    subjects.forEach(({ object: { name, namespace }, origin }) => {
      check({ object: name, origin: within(origin, "name") }, namespace === undefined ? SUBJECT : ACCOUNT);
      if (namespace !== undefined)
        check({ object: namespace, origin: within(origin, "namespace") }, NAMESPACE);
    });
  }
  return findings;
}

function invalidName({ object, origin }: Word, { noun, hint }: NameRule): Finding {
  const message = `${JSON.stringify(object)} is not a valid ${noun}`;
  return errorAt(origin([]), { rule: "access/invalid-name", message, hint });
}
