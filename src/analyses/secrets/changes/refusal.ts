import { readOptions } from "../../../apis/pass-secret/options.ts";
import { isPassSecret, readPassSecret, storePathOf } from "../../../apis/pass-secret/pass-secret.ts";
import { isSecretKey, SECRET_TYPES } from "../../../apis/pass-secret/secret-types.ts";
import { optionFlaws } from "../../../apis/pass-secret/values.ts";
import { isDnsSubdomain } from "../../../core/names.ts";
import { mapAt } from "../../../core/value.ts";
import { isFragment, isTemplated, type Placed } from "../../../model/placed.ts";

/** For a PassSecret with such a mistake nothing is written, so its Secret keeps what it held. */
export function isUnusablePassSecret(placed: Placed): boolean {
  const { object } = placed;
  if (!isPassSecret(object) || isFragment(placed)) return false;
  const { keys, secret } = readPassSecret(object);
  const names = keys.map(({ key }) => key);
  const fails = (text: string, isValid: (text: string) => boolean): boolean =>
    !isTemplated(placed, text) && !isValid(text);
  return (
    keys.length < Object.keys(mapAt(object, "spec", "encryptedData")).length ||
    keys.some(
      ({ key, path }) => fails(key, isSecretKey) || fails(path, (text) => storePathOf(text) !== undefined),
    ) ||
    fails(secret.type, (type) => SECRET_TYPES.has(type)) ||
    fails(secret.name, isDnsSubdomain) ||
    [...optionFlaws(names, readOptions(object))].length > 0
  );
}
