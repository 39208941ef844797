// Keeps text from a repository as text, in each language that reports are written in.
import { printable } from "../core/terminal-text.ts";

/** For XML and HTML, in content and in attributes. */
export function xmlText(text: string): string {
  return printable(text)
    .replaceAll(/[\ufffe\uffff\p{Cs}]/gu, "\ufffd")
    .replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * One line of Markdown, as a code span: the only form in which GitHub makes no link, mention or
 * issue reference of it. Not for table cells, where `|` would still end the cell.
 */
export function markdownCode(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  const padding = longest > 0 || text === "" ? " " : "";
  return `${fence}${padding}${printable(text)}${padding}${fence}`;
}

/** Lines as a fenced block that none of them can close. */
export function markdownBlock(lines: readonly string[]): string {
  const body = lines.map(printable).join("\n");
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${body}\n${fence}`;
}

/** A workflow command of GitHub Actions, such as `::error file=a.yaml::text`. */
export function githubCommand(
  name: string,
  properties: Readonly<Record<string, string | number>>,
  lines: readonly string[],
): string {
  const data = (text: string): string => printable(text).replaceAll("%", "%25");
  const settings = Object.entries(properties).map(
    ([key, value]) => `${key}=${data(String(value)).replaceAll(":", "%3A").replaceAll(",", "%2C")}`,
  );
  return `::${name} ${settings.join(",")}::${lines.map(data).join("%0A")}\n`;
}
