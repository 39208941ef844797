// Letter case, abbreviation and wrapping. Sprig does some of these by the byte, and so do we.
import { lowerOf, upperOf } from "../../../core/letter-case.ts";
import { checkSize } from "../failure.ts";
import { asText, bytesOf } from "../values/bytes.ts";
import type { GoFunction, GoFunctions } from "../values/value.ts";
import { goFunction, slowly } from "./define.ts";

function upper(text: string): string {
  return text.replace(/\p{Cased}/gu, upperOf);
}

function lower(text: string): string {
  return text.replace(/\p{Cased}/gu, lowerOf);
}

function onText(change: (text: string) => string): GoFunction {
  return slowly((bytes) => asText(bytes, change));
}

const CONNECTOR = String.raw`[-_\p{White_Space}]`;
const CONNECTED_WORD = new RegExp(
  String.raw`(${CONNECTOR}*)([^-_\p{White_Space}])(\p{Lu}*)([^-_\p{White_Space}]*)|${CONNECTOR}+$`,
  "gu",
);

function pascalCase(text: string): string {
  if (new RegExp(`^${CONNECTOR}+$`, "u").test(text)) return text + text.slice(-1);
  const words = Array.from(
    text.matchAll(CONNECTED_WORD),
    ({ 0: all, 1: gap = "", 2: first, 3: capitals = "", 4: rest, index }) => {
      if (first === undefined) return all;
      return (
        (index === 0 ? gap : gap.slice(0, -1)) +
        upper(first) +
        (/\p{Lu}/u.test(first) ? lower(capitals) : capitals) +
        rest
      );
    },
  );
  return words.join("");
}

/** Chinese characters count as no letters. */
const SMALL = String.raw`(?:(?![\p{Lu}\u3400-\u9fff])\p{L})`;
const PIECE = new RegExp(
  [
    `(?<gap>${CONNECTOR}+)`,
    String.raw`(?<mark>\p{P}+)`,
    String.raw`\p{N}+${SMALL}(?:${SMALL}|\p{N})*`,
    String.raw`(?<number>\p{N}+)`,
    String.raw`\p{Lu}?${SMALL}+|\p{Lu}+(?!${SMALL})`,
    String.raw`(?:(?!${SMALL})[^\p{Lu}\p{N}\p{P}\p{White_Space}])+`,
  ].join("|"),
  "gu",
);

/** A bare number stays with the word before it: `Bld4Floor` gives `bld4_floor`, but `HTTP2xx` `http_2xx`. */
function joinedCase(text: string, connector: string): string {
  let isAfterWord = false;
  const pieces = Array.from(text.matchAll(PIECE), ({ 0: piece, groups: { gap, mark, number } = {} }) => {
    const isParted = isAfterWord && !gap && !mark && !number;
    isAfterWord = !gap && !mark;
    return gap ? connector.repeat(gap.length) : (isParted ? connector : "") + lower(piece);
  });
  return pieces.join("");
}

function abbreviate(text: string, width: number, from = 0): string {
  if (width < 4 || (from > 0 && width < 7) || text.length <= width) return text;
  const start = Math.min(from, text.length - width + 3);
  if (start <= 4) return `${text.slice(0, width - 3)}...`;
  return `...${abbreviate(text.slice(start), width - 3)}`;
}

function wrap(text: string, width: number, separator: string, cutsWords: boolean): string {
  let [wrapped, at] = ["", 0];
  while (text.length - at > width) {
    if (text[at] === " ") {
      at++;
      continue;
    }
    const last = text.slice(at, at + width + 1).lastIndexOf(" ");
    const isCut = last < 0 && cutsWords;
    const end = isCut ? at + width : text.indexOf(" ", at + (last < 0 ? width : last));
    if (end < 0) break;
    wrapped += text.slice(at, end) + separator;
    checkSize(wrapped.length);
    at = isCut ? end : end + 1;
  }
  return wrapped + text.slice(at);
}

/** The bytes that are spaces when each is taken for a character. */
const SPACES = /[\t-\r \x85\xa0]+/;

export const WORD_FUNCTIONS: GoFunctions = {
  upper: onText(upper),
  lower: onText(lower),
  title: onText((text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}]|\p{White_Space})\p{L}/gu, upper)),
  untitle: onText((text) => text.replace(/(?<=^|\p{White_Space})\p{L}/gu, lower)),
  swapcase: onText((text) => text.replace(/\p{L}/gu, (char) => (/\p{Ll}/u.test(char) ? upper : lower)(char))),
  camelcase: onText(pascalCase),
  snakecase: onText((text) => joinedCase(text, "_")),
  kebabcase: onText((text) => joinedCase(text, "-")),
  nospace: slowly((bytes) => (SPACES.test(bytes) ? bytesOf(bytes.split(SPACES).join("")) : bytes)),
  initials: slowly((bytes) =>
    bytesOf(
      bytes
        .split(SPACES)
        .map((word) => word.charAt(0))
        .join(""),
    ),
  ),
  abbrev: goFunction(["int", "string"], ([width, text]) => abbreviate(text, Number(width))),
  abbrevboth: goFunction(["int", "int", "string"], ([from, width, text]) =>
    abbreviate(text, Number(width), Number(from)),
  ),
  wrap: goFunction(["int", "string"], ([width, text]) => wrap(text, Math.max(1, Number(width)), "\n", false)),
  wrapWith: goFunction(["int", "string", "string"], ([width, separator, text]) =>
    wrap(text, Math.max(1, Number(width)), separator || "\n", true),
  ),
};
