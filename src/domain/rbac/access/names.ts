import { errorAt, type Finding } from "../../../core/finding.ts";
import { isDnsLabel, isDnsSubdomain } from "../../../core/names.ts";
import { fieldOf, holdsString } from "./fields.ts";
import type { AccessModel, Subject, Word } from "./model.ts";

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
export function* checkNames({ roles, serviceAccounts, bindings }: AccessModel): Generator<Finding> {
  for (const { scope } of [...roles, ...bindings])
    for (const namespace of scope?.namespaces ?? []) yield* check(namespace, NAMESPACE);
  for (const { name } of roles) yield* check(name, RBAC);
  for (const { name, namespace, tokenSecret } of serviceAccounts) {
    yield* check(name, ACCOUNT);
    yield* check(namespace, NAMESPACE);
    if (tokenSecret && ACCOUNT.accepts(name.object))
      yield* check({ ...name, object: tokenSecret }, TOKEN_SECRET);
  }
  for (const { naming, roles: granted, subjects } of bindings) {
    yield* check(naming.text, naming.exact ? RBAC : SUFFIX);
    yield* granted.flatMap(({ name }) => check(name, RBAC));
    yield* subjects.flatMap(checkSubject);
  }
}

function checkSubject(subject: Subject): Finding[] {
  const field = (key: string, rule: NameRule): Finding[] =>
    [fieldOf(subject, key)].filter(holdsString).flatMap((word) => check(word, rule));
  if (subject.object.kind !== "ServiceAccount") return field("name", SUBJECT);
  return [...field("name", ACCOUNT), ...field("namespace", NAMESPACE)];
}

function check({ object, origin }: Word, { noun, accepts, hint }: NameRule): Finding[] {
  if (accepts(object)) return [];
  const message = `${JSON.stringify(object)} is not a valid ${noun}`;
  return [errorAt(origin([]), { rule: "access/invalid-name", message, hint })];
}
