import { createMessage, encrypt, generateKey } from "openpgp";
import { at, manifests, object, withFiles } from "../support/rule-examples.ts";

const [OPS, LEAVER] = await Promise.all(
  ["ops", "leaver"].map((name) =>
    generateKey({ userIDs: [{ email: `${name}@example.com` }], format: "object" }),
  ),
);
const encryptedTo = async (...keys) =>
  encrypt({
    message: await createMessage({ text: "hunter2" }),
    encryptionKeys: keys.map(({ publicKey }) => publicKey),
  });
const [FOR_OPS, FOR_BOTH] = [await encryptedTo(OPS), await encryptedTo(OPS, LEAVER)];

const store = (ids, entry, keys = "store/.public-keys/all.asc") => ({
  "store/.gpg-id": ids,
  "store/web/db.gpg": entry,
  [keys]: OPS.publicKey.armor() + LEAVER.publicKey.armor(),
});

const passSecret = ({
  id = "web/db",
  data = "password: web/db",
  target = "name: db, namespace: web",
  type = "Opaque",
  more = "",
}) =>
  object(
    "secrets.premiscale.com/v1alpha1",
    "PassSecret",
    id,
    `spec:
  encryptedData: {${data}}
  managedSecret:
    metadata: {${target}}
    type: ${type}
  ${more}`,
  );
const secret = (parts) => manifests(passSecret(parts));
const grant = (paths) =>
  object(
    "fleetward.dev/v1alpha1",
    "PassSecretGrant",
    "teams",
    "spec:",
    "  namespaces: [web]",
    `  paths: [${paths}]`,
  );

export const EXAMPLES = {
  "secrets/broad-grant": manifests(grant("«/→web/»")),
  "secrets/cluster-credential": secret({
    target: "name: db, namespace: web, annotations: {kubernetes.io/service-account.name: ci}",
    type: "«kubernetes.io/service-account-token→Opaque»",
  }),
  "secrets/contested-secret": manifests(
    passSecret({}),
    passSecret({ id: "web/cache", target: "name: «db→cache», namespace: web" }),
  ),
  "secrets/extra-recipient": { files: store("ops@example.com\n«→leaver@example.com»", FOR_BOTH), at: "ops" },
  "secrets/invalid-grant": manifests(grant('"web/«*→»"')),
  "secrets/invalid-key": secret({ data: "«pass/word→password»: web/db" }),
  "secrets/invalid-option": secret({ more: 'templates: {url: "db://$(«pasword→password»)"}' }),
  "secrets/invalid-path": secret({ data: "password: «../→»web/db" }),
  "secrets/invalid-target": secret({ target: "name: «My_Db→my-db», namespace: web" }),
  "secrets/missing-entry": withFiles(
    store("ops@example.com\n", FOR_OPS),
    secret({ data: "password: web/«bd→db»" }),
  ),
  "secrets/missing-key": at(
    "type:",
    secret({ data: "tls.crt: web/crt«→, tls.key: web/key»", type: "kubernetes.io/tls" }),
  ),
  "secrets/missing-recipient": { files: store("ops@example.com\n«leaver@example.com→»", FOR_OPS) },
  "secrets/not-granted": manifests(grant("web/"), passSecret({ data: "password: «shop→web»/db" })),
  "secrets/unknown-type": secret({ type: "«opaque→Opaque»" }),
  "secrets/unreadable-entry": { files: store("ops@example.com\n", `«hunter2→${FOR_OPS}»`) },
  "secrets/unverified-recipients": {
    files: store("ops@example.com\n", FOR_OPS, "«→store/.public-keys/all.asc»"),
    file: "store/.gpg-id",
  },
};
