// The shell that the reports of audit, check and diff share.
import { createHash } from "node:crypto";
import { withInvisiblesEscaped } from "../../core/invisible-text.ts";
import { VERSION } from "../../core/version.ts";
import { h, type Content } from "./element.ts";
import { facts, type ShownFact, type Tone } from "./parts.ts";
import { serialize } from "./serialize.ts";
import style from "embedded:./styles/index.css";

interface Page {
  readonly command: string;
  readonly title: string;
  /** The result in a line. Its tone is `good` only when nothing is wrong and nothing is unknown. */
  readonly verdict: { readonly tone: Tone; readonly text: string };
  readonly facts: readonly ShownFact[];
  readonly body: Content;
  readonly script: string;
  /** For the script to read, from the element with the id `data`. */
  readonly data?: unknown;
}

/** One file that needs nothing else, and may load or run nothing but its own style and script. */
export function page({ script, data, ...content }: Page): string {
  const { command, title, verdict } = content;
  const head = [
    h("meta", { charset: "utf-8" }),
    h("meta", { "http-equiv": "Content-Security-Policy", content: securityPolicy(script) }),
    h("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    h("title", {}, `${title}: ${verdict.text}`),
  ];
  const body = [
    h(
      "header",
      {},
      h("p", { class: "brand" }, h("b", {}, "fleetward"), ` ${command}`),
      h("h1", {}, title),
      h("p", { class: `verdict ${verdict.tone}` }, verdict.text),
      facts(content.facts),
    ),
    h("main", {}, content.body),
    h("footer", {}, `Made by fleetward ${VERSION}. This page is complete in itself, and uses no network.`),
  ];
  return [
    '<!doctype html>\n<html lang="en">',
    `<head>${serialize(head)}<style>${style}</style></head>`,
    `<body>${serialize(body)}`,
    ...(data === undefined ? [] : [`<script type="application/json" id="data">${inertJson(data)}</script>`]),
    `<script>${script}</script></body>\n</html>\n`,
  ].join("\n");
}

function securityPolicy(script: string): string {
  const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    `style-src ${hash(style)}`,
    `script-src ${hash(script)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

/** Without a `<`, nothing in it can end its element or open a comment. */
function inertJson(data: unknown): string {
  return withInvisiblesEscaped(JSON.stringify(data)).replaceAll("<", "\\u003c");
}
