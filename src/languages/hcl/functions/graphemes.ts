let segmenter: Intl.Segmenter | undefined;

/** Below U+0300 only CR LF joins. */
const MAY_JOIN = /[\u0300-\uffff\r]/;
/** The segmenter slows down with the length of its text, so it is given short runs. */
const RUN = 512;

/** The characters of a string as a reader counts them. */
export function graphemes(text: string): string[] {
  if (!MAY_JOIN.test(text)) return text.split("");
  segmenter ??= new Intl.Segmenter("en");
  const found: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = start + RUN + Number((text.codePointAt(start + RUN - 1) ?? 0) > 0xffff);
    const run = Array.from(segmenter.segment(text.slice(start, end)), ({ segment }) => segment);
    // The last may go on in the next run.
    if (end < text.length && run.length > 1) run.pop();
    found.push(...run);
    start += run.join("").length;
  }
  return found;
}
