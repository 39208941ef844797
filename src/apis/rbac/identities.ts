// Who among the users and accounts of access files is to be issued a credential.
import { errorAt, type Finding } from "../../core/finding.ts";
import type { Origin } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import type { AccessModel } from "./access-model.ts";

interface Declared {
  readonly name: string;
  /** Its folder below the output folder, as the Terraform module lays it out. */
  readonly folder: string;
  readonly origin: Origin;
}

export interface UserIdentity extends Declared {
  readonly kind: "User";
  readonly id: string;
  readonly groups: readonly string[];
}

export interface AccountIdentity extends Declared {
  readonly kind: "ServiceAccount";
  readonly namespace: string;
  readonly tokenSecret: string | undefined;
}

export type AccessIdentity = UserIdentity | AccountIdentity;

/** The identities that go by any of the names, or all of them. Throws for a name that none goes by. */
export function chooseIdentities(
  models: readonly AccessModel[],
  names: readonly string[],
): { identities: AccessIdentity[]; findings: Finding[] } {
  const all = models.flatMap(identitiesOf);
  const known = new Set(all.flatMap(namesOf));
  const stranger = names.find((name) => !known.has(name));
  if (stranger !== undefined) throw new Error(whyUnknown(stranger, known, models));
  const chosen = all.filter(
    (identity) => names.length === 0 || namesOf(identity).some((name) => names.includes(name)),
  );
  const byFolder = new Map<string, AccessIdentity>();
  const findings = chosen.flatMap(reservedNames);
  for (const identity of chosen) {
    // Some file systems ignore letter case.
    const first = byFolder.get(identity.folder.toLowerCase());
    if (!first) byFolder.set(identity.folder.toLowerCase(), identity);
    else if (subjectOf(first) !== subjectOf(identity)) findings.push(sharedFolder(identity, first));
  }
  return { identities: [...byFolder.values()], findings };
}

function identitiesOf({ users, serviceAccounts }: AccessModel): AccessIdentity[] {
  return [
    ...users
      .filter(({ certificate }) => certificate)
      .map(({ id, name, groups, origin }): AccessIdentity => ({
        kind: "User",
        id,
        name,
        groups,
        origin,
        folder: `users/${asFileName(id)}`,
      })),
    ...serviceAccounts.map(({ name, namespace, tokenSecret, origin }): AccessIdentity => ({
      kind: "ServiceAccount",
      name: name.object,
      namespace: namespace.object,
      tokenSecret,
      origin,
      folder: `sa/${asFileName(`${name.object}_${namespace.object}`)}`,
    })),
  ];
}

/** A user's name is any text, and must not lead out of its folder. */
function asFileName(name: string): string {
  return name.replaceAll(
    /^\.|[%/\\\p{Cc}]/gu,
    (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

function namesOf(identity: AccessIdentity): string[] {
  if (identity.kind === "User") return [identity.name, identity.id];
  return [identity.name, `${identity.namespace}/${identity.name}`, `${identity.name}_${identity.namespace}`];
}

function subjectOf(identity: AccessIdentity): string {
  return JSON.stringify(
    identity.kind === "User" ? [identity.name, identity.groups.toSorted()] : namesOf(identity),
  );
}

function whyUnknown(name: string, known: ReadonlySet<string>, models: readonly AccessModel[]): string {
  if (models.some(({ users }) => users.some((user) => user.name === name))) {
    return `user ${name} is declared without a certificate; set certificate: true to issue one`;
  }
  return `no user or service account is named ${name}; ${didYouMean(name, known, "declare it in the access file")}`;
}

/** Kubernetes gives its own identities powers that no binding shows, and no one can take back. */
function reservedNames(identity: AccessIdentity): Finding[] {
  if (identity.kind !== "User") return [];
  return [identity.name, ...identity.groups]
    .filter((name) => name.trim().toLowerCase().startsWith("system:"))
    .map((name) =>
      errorAt(identity.origin([]), {
        rule: "access/reserved-identity",
        message: `no certificate is issued for ${name}: names that start with system: belong to Kubernetes`,
        hint: "choose a name or group of your own, and bind it to the role that it needs",
      }),
    );
}

function sharedFolder(identity: AccessIdentity, first: AccessIdentity): Finding {
  const { file, line } = first.origin([]);
  return errorAt(identity.origin([]), {
    rule: "access/name-collision",
    message: `the files of ${identity.name} would replace those of the identity at ${file}:${line}`,
    hint: "rename one of the two, or issue them into separate folders",
  });
}
