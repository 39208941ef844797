/** What Kubernetes requires of a Secret of some type. */
interface SecretType {
  /** Each list is a choice: one of its keys must be there. */
  readonly keys: readonly (readonly string[])[];
  readonly annotation?: string;
  /** Set when the Secret is itself a way into the cluster. */
  readonly credential?: string;
}

/** The types that a PassSecret may ask for. */
export const SECRET_TYPES: ReadonlyMap<string, SecretType> = new Map<string, SecretType>([
  ["Opaque", { keys: [] }],
  ["kubernetes.io/tls", { keys: [["tls.crt"], ["tls.key"]] }],
  ["kubernetes.io/basic-auth", { keys: [["username", "password"]] }],
  ["kubernetes.io/ssh-auth", { keys: [["ssh-privatekey"]] }],
  ["kubernetes.io/dockercfg", { keys: [[".dockercfg"]] }],
  ["kubernetes.io/dockerconfigjson", { keys: [[".dockerconfigjson"]] }],
  [
    "kubernetes.io/service-account-token",
    {
      keys: [],
      annotation: "kubernetes.io/service-account.name",
      credential: "a token of a service account that never expires",
    },
  ],
  [
    "bootstrap.kubernetes.io/token",
    { keys: [["token-id"], ["token-secret"]], credential: "a token with which to join the cluster" },
  ],
]);

export function isSecretKey(key: string): boolean {
  return /^[-.\w]{1,253}$/.test(key) && key !== "." && !key.startsWith("..");
}
