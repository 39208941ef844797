/** What Kubernetes requires of a Secret of some type. */
interface SecretType {
  /** Each list is a choice: one of its keys must be there. */
  readonly keys: readonly (readonly string[])[];
  /** The least that the API server takes in those keys. Undefined where it does not look for them. */
  readonly blank?: string;
  /** Keys that Kubernetes fills in. */
  readonly generated?: readonly string[];
  readonly annotation?: string;
  /** Set when the Secret is itself a way into the cluster. */
  readonly credential?: string;
}

/** The types that a PassSecret may ask for. */
export const SECRET_TYPES: ReadonlyMap<string, SecretType> = new Map<string, SecretType>([
  ["Opaque", { keys: [] }],
  ["kubernetes.io/tls", { keys: [["tls.crt"], ["tls.key"]], blank: "" }],
  ["kubernetes.io/basic-auth", { keys: [["username", "password"]], blank: "" }],
  ["kubernetes.io/ssh-auth", { keys: [["ssh-privatekey"]], blank: "\n" }],
  ["kubernetes.io/dockercfg", { keys: [[".dockercfg"]], blank: "{}" }],
  ["kubernetes.io/dockerconfigjson", { keys: [[".dockerconfigjson"]], blank: "{}" }],
  [
    "kubernetes.io/service-account-token",
    {
      keys: [],
      generated: ["token", "ca.crt", "namespace"],
      annotation: "kubernetes.io/service-account.name",
      credential: "a token of a service account that never expires",
    },
  ],
  [
    "bootstrap.kubernetes.io/token",
    { keys: [["token-id"], ["token-secret"]], credential: "a token with which to join the cluster" },
  ],
]);

export function generatedKeys(type: string | undefined): readonly string[] {
  return SECRET_TYPES.get(type ?? "")?.generated ?? [];
}

export function isSecretKey(key: string): boolean {
  return /^[-.\w]{1,253}$/.test(key) && key !== "." && !key.startsWith("..");
}
