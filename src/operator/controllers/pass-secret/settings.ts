import type { ControllerFlag } from "../../controller.ts";

function setting(flag: string, variable: string, description: string, fallback?: string): ControllerFlag {
  return { flag, variable, description, default: fallback };
}

/** Anyone on a machine can read a command line, so the flag takes a file. */
function fromFile(flag: string, variable: string, what: string): ControllerFlag {
  return setting(`${flag} <FILE>`, `${variable}_FILE`, `${what}; or put the text itself in ${variable}`);
}

export const SETTINGS: readonly ControllerFlag[] = [
  setting("--git-url <URL>", "PASS_GIT_URL", "the store's remote: SSH, https:// or file://"),
  setting("--git-branch <NAME>", "PASS_GIT_BRANCH", "its branch", "main"),
  fromFile("--ssh-key-file", "PASS_SSH_PRIVATE_KEY", "a private key for SSH, without a passphrase"),
  fromFile(
    "--ssh-known-hosts-file",
    "PASS_SSH_KNOWN_HOSTS",
    "the server's host keys, in place of ssh's own lists",
  ),
  fromFile("--git-token-file", "PASS_GIT_TOKEN", "a token for HTTPS"),
  setting(
    "--git-username <NAME>",
    "PASS_GIT_USERNAME",
    "the name that goes with the token",
    "x-access-token",
  ),
  setting("--git-ca-file <FILE>", "PASS_GIT_CA_FILE", "the certificates to trust for HTTPS"),
  setting(
    "--store-directory <DIR>",
    "PASS_DIRECTORY",
    "where the clone is kept; a relative one is under ~/.password-store",
  ),
  fromFile("--gpg-key-file", "PASS_GPG_KEY", "the private keys that decrypt"),
  fromFile("--gpg-passphrase-file", "PASS_GPG_PASSPHRASE", "their passphrase"),
  setting("--gpg-key-id <ID>", "PASS_GPG_KEY_ID", "warn if no key has this id or address"),
  fromFile(
    "--allowed-signers-file",
    "PASS_ALLOWED_SIGNERS",
    "take only commits signed by these OpenPGP or SSH keys",
  ),
  setting("--allow-force-push", "PASS_ALLOW_FORCE_PUSH", "follow a branch whose history was rewritten"),
  fromFile(
    "--webhook-secret-file",
    "PASS_WEBHOOK_SECRET",
    "turns on the webhook, and authenticates its callers",
  ),
  setting("--interval <SECONDS>", "OPERATOR_INTERVAL", "the time between fetches", "60"),
  setting(
    "--initial-delay <SECONDS>",
    "OPERATOR_INITIAL_DELAY",
    "the time between the first fetch and the second",
    "3",
  ),
  setting(
    "--decrypt-threads <COUNT>",
    "PASS_DECRYPT_THREADS",
    "how many PassSecrets are worked on at once",
    "4",
  ),
  setting("--strict-tenancy", "PASS_STRICT_TENANCY", "require grants in the operator's own namespace too"),
  setting(
    "--protected-secrets <NAMES>",
    "PASS_PROTECTED_SECRETS",
    "the operator's own Secrets, which no PassSecret may write",
    "private-gpg-key,private-ssh-key",
  ),
  { flag: "--dry-run", description: "print what would change and the grants that are needed, and exit" },
  {
    flag: "--release-finalizers",
    description: "take the finalizer off this release's PassSecrets, and exit",
  },
];
