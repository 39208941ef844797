// Sprig's cryptography, and what it has for reading the machine that it runs on.
import { createCipheriv, createDecipheriv, createHmac, scryptSync } from "node:crypto";
import { decodeBase64 } from "../../../core/encodings.ts";
import { goError, unknown } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { bufferOf } from "../values/bytes.ts";
import type { GoFunctions } from "../values/value.ts";
import { goFunction, variadic } from "./define.ts";
import { randomBytes } from "./random.ts";

const BLOCK = 16;

function aesKey(password: string): Buffer {
  return bufferOf(password.slice(0, 32).padEnd(32, "\0"));
}

function encrypt(password: string, text: string, run: GoRun): string {
  const iv = randomBytes(BLOCK, run);
  const cipher = createCipheriv("aes-256-cbc", aesKey(password), iv);
  return Buffer.concat([iv, cipher.update(bufferOf(text)), cipher.final()]).toString("base64");
}

/** Sprig trusts the last byte to count the padding. */
function decrypt(password: string, text: string): string {
  const sealed = decodeBase64(text);
  if (sealed && sealed.length > BLOCK && sealed.length % BLOCK === 0) {
    const cipher = createDecipheriv("aes-256-cbc", aesKey(password), sealed.subarray(0, BLOCK));
    const padded = cipher.setAutoPadding(false).update(sealed.subarray(BLOCK));
    const length = padded.length - padded.readUInt8(padded.length - 1);
    if (length >= 0) return padded.toString("latin1", 0, length);
  }
  throw goError("the text cannot be decrypted", "pass what encryptAES gave, and the same password");
}

// The tables of the Master Password algorithm. Each long shape is three syllables, with `no` after one.
const LONG = ["vvv", "cvv", "vcv", "vvc", "ccv", "vcc", "cvc"].flatMap((endings) =>
  [0, 1, 2].map((marked) =>
    Array.from(endings, (ending, i) => `Cvc${ending}${i === marked ? "no" : ""}`).join(""),
  ),
);
const SHAPES = new Map([
  ["maximum", [`ano${"x".repeat(17)}`, `a${"x".repeat(17)}no`]],
  ["long", LONG],
  ["medium", ["CvcnoCvc", "CvcCvcno"]],
  ["short", ["Cvcn"]],
  ["basic", ["aaanaaan", "aannaaan", "aaannaaa"]],
  ["pin", ["nnnn"]],
]);
const CONSONANTS = "bcdfghjklmnpqrstvwxyz";
const LETTERS = `AEIOUaeiou${CONSONANTS.toUpperCase()}${CONSONANTS}`;
const ALPHABETS: Readonly<Record<string, string>> = {
  C: CONSONANTS.toUpperCase(),
  c: CONSONANTS,
  v: "aeiou",
  a: LETTERS,
  n: "0123456789",
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: `${LETTERS}0123456789!@#$%^&*()`,
};
/** scrypt is slow by design. */
const SCRYPT_STEPS = 500_000;

function word(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer).swap32();
}

function scoped(name: string): Buffer {
  return Buffer.concat([Buffer.from("com.lyndir.masterpassword"), word(name.length), bufferOf(name)]);
}

const derivePassword = goFunction(
  ["int", "string", "string", "string", "string"],
  ([counter, type, password, user, site], run) => {
    const shapes = SHAPES.get(type);
    if (!shapes) return `cannot find password template ${type}`;
    spendSteps(run, SCRYPT_STEPS);
    const key = scryptSync(bufferOf(password), scoped(user), 64, { N: 32768, r: 8, p: 2, maxmem: 2 ** 26 });
    const seed = createHmac("sha256", key)
      .update(scoped(site))
      .update(word(Number(counter)))
      .digest();
    const pick = (from: ArrayLike<string> = "", i: number): string =>
      from[seed.readUInt8(i) % from.length] ?? "";
    return Array.from(pick(shapes, 0), (kind, i) => pick(ALPHABETS[kind], i + 1)).join("");
  },
);

const GENERATORS =
  "bcrypt htpasswd genPrivateKey buildCustomCert genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey";

const generator = variadic([], "any", () => {
  throw unknown(
    "keys, certificates and salted hashes are not generated here",
    "keep the value in a Secret, and read it with fromSecret",
  );
});

export const KEY_FUNCTIONS: GoFunctions = {
  encryptAES: goFunction(
    ["string", "string"],
    ([password, text], run) => text && encrypt(password, text, run),
  ),
  decryptAES: goFunction(["string", "string"], ([password, text]) => text && decrypt(password, text)),
  derivePassword,
  ...Object.fromEntries(GENERATORS.split(" ").map((name) => [name, generator])),
};
