// Secrets that give themselves away, by their form or by the name that they go under, in an object of any kind.
import { textFromBase64 } from "./encodings.ts";

export const HIDDEN = "(hidden)";

const ANY_CASE =
  "pass(?:word|wd|phrase)|token|api[_-]?key|(?:client|shared|webhook)[_-]?secret|private[_-]?key|secret[_-]?access[_-]?key|client-key-data";
/** In camel case these mostly name a Secret or one of its keys, as `existingSecret` and `secretKey` do. */
const UPPER_CASE =
  /(?:^|_)(?:SECRET|PASS|PWD|(?:SECRET|ACCESS|ENCRYPTION|SIGNING|LICENSE|MASTER)_KEY(?:_BASE)?)$/;
const SECRET_NAME = new RegExp(`(?:${ANY_CASE})$`, "i");

/** A switch, a file's path, or a reference that something else fills in. */
const NO_SECRET =
  /^(?:true|false|yes|no|null|\/[a-z.-]+\/[\w./-]*|\$\(\w+\)|\$\{[^}]*\}|\$[A-Z_]+|\{\{.*\}\}|\s*)$/s;

/** Whether a value is evidently a secret, going by its key or by the name of its variable. */
export function isSecretByName(name: string, value: string): boolean {
  // A key with a prefix is a label or an annotation, which points to a secret at most.
  return (SECRET_NAME.test(name) || UPPER_CASE.test(name)) && !name.includes("/") && !NO_SECRET.test(value);
}

/** Each hides its match, but for the first group. None can cover much else, so none can hide a change from review. */
const FORMS: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)(?:[\w+/=\s:,.]|\\[nr]|-(?!-))+/g,
  /(:\/\/[^\s/:@]{0,200}:)(?!\$[({]|\{\{)[^\s/]{1,500}(?=@)/g,
  /(https?:\/\/)[\w-]{20,500}(?=@)/g,
  /([?&](?:sig|signature|key|secret|X-Amz-Signature)=)[\w%+/=.~-]{8,}/gi,
  /(\bBearer |\bAuthorization["']?:? ["']?Basic )[\w+/=.~-]{12,}/g,
  /(hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]+/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AGE-SECRET-KEY-|sha256~|hvs\.)[\w-]{20,}/g,
  /()(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+/g,
];

/** `password=x` in a command or an address, and `password: x` in a file that a ConfigMap holds. */
const SETTING =
  /(?<![\w./-])([\w.-]{3,100})(["']?(?: ?= ?|: +|:(?=")))("[^"\n]*"|'[^'\n]*'|\{\{.*?\}\}|[^\s"',;&]+)/g;
/** A variable of a container, in the text of a manifest. */
const VARIABLE = /(\bname["']?: *["']?(\w{3,100})["']?[\s,]{1,200}["']?value["']?: *)([^\n]+)/g;
/** A key or a kubeconfig, encoded once more. */
const ENCODED = /[A-Za-z\d+/]{80,}={0,2}/g;

/** Spares nearly all text the patterns above. */
const SUSPECT = /[-_~]\S{20}|[=:@]|Bearer |eyJ|hvs\.|PRIVATE KEY|^[\w+/]{80}/;

/** The text without the private keys, passwords and tokens in it. */
export function withoutInlineSecrets(text: string): string {
  if (!SUSPECT.test(text)) return text;
  return FORMS.reduce((rest, form) => rest.replace(form, `$1${HIDDEN}`), text)
    .replace(ENCODED, (run) =>
      /PRIVATE KEY-----|client-key-data|"auths"/.test(textFromBase64(run)) ? HIDDEN : run,
    )
    .replace(VARIABLE, (all, lead: string, name: string, value: string) =>
      isSecretByName(name, unquoted(value)) ? lead + HIDDEN : all,
    )
    .replace(SETTING, hideSetting);
}

function hideSetting(all: string, name: string, between: string, value: string): string {
  if (isSecretByName(name, unquoted(value))) return name + between + HIDDEN;
  // The value may hold settings of its own, as in `url=host?password=x`.
  return value.length > 2000 ? all : name + between + value.replace(SETTING, hideSetting);
}

function unquoted(value: string): string {
  return value.replace(/^(["'])(.*)\1$/, "$2");
}

/** In `{password:x}`, for want of a space, the value is part of a key that has none. */
export function withoutStrayValue(key: string): string {
  return key.replace(/^([\w.-]+[:=]).+/s, `$1${HIDDEN}`);
}
