import { formatUuid } from "../../../core/encodings.ts";
import { goError, unknown } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { charactersOf } from "../values/bytes.ts";
import type { GoFunction, GoFunctions } from "../values/value.ts";
import { goFunction } from "./define.ts";

export function randomBytes(count: number, run: GoRun): Buffer {
  if (!run.outside.randomBytes) throw unknown("the result is random", "run audit, which draws a value");
  spendSteps(run, count);
  return Buffer.from(run.outside.randomBytes(count));
}

/** What is drawn is only compared and never used as a key, so a slight bias does no harm. */
function below(bound: bigint, run: GoRun): bigint {
  return randomBytes(8, run).readBigUInt64BE() % bound;
}

const PRINTABLE = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));

function randomText(allowed: RegExp): GoFunction {
  const alphabet = PRINTABLE.filter((char) => allowed.test(char));
  return goFunction(["int"], ([count], run) =>
    Array.from(randomBytes(Math.max(0, Number(count)), run), (byte) => alphabet[byte % alphabet.length]).join(
      "",
    ),
  );
}

export const RANDOM_FUNCTIONS: GoFunctions = {
  randAlphaNum: randomText(/[a-z\d]/i),
  randAlpha: randomText(/[a-z]/i),
  randNumeric: randomText(/\d/),
  randAscii: randomText(/./),
  randBytes: goFunction(["int"], ([count], run) => {
    if (count < 0n) throw goError("the count is negative", "pass 0 or more");
    return randomBytes(Number(count), run).toString("base64");
  }),
  randInt: goFunction(["int", "int"], ([least, bound], run) => {
    if (bound <= least) throw goError("the range is empty", "make the second number the greater");
    return least + below(bound - least, run);
  }),
  uuidv4: goFunction([], (_, run) => formatUuid(randomBytes(16, run), 4)),
  shuffle: goFunction(["string"], ([text], run) => {
    const ranked = charactersOf(text).map((character) => ({
      character,
      rank: randomBytes(4, run).readUInt32BE(),
    }));
    return ranked
      .toSorted((a, b) => a.rank - b.rank)
      .map(({ character }) => character)
      .join("");
  }),
};
