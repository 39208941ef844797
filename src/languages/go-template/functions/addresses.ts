// Paths and URLs. The controllers run on Linux, so the `os` functions are the plain ones.
import { posix } from "node:path";
import { percentEncode } from "../../../core/encodings.ts";
import { goError } from "../failure.ts";
import { bufferOf } from "../values/bytes.ts";
import { Dict, type GoFunctions } from "../values/value.ts";
import { goFunction, prefixed, wrongType } from "./define.ts";

function clean(path: string): string {
  return posix.normalize(path).replace(/(?<=[^])\/$/, "");
}

const PATHS: GoFunctions = {
  base: goFunction(["string"], ([path]) => posix.basename(path) || (path ? "/" : ".")),
  dir: goFunction(["string"], ([path]) => clean(path.slice(0, path.lastIndexOf("/") + 1))),
  clean: goFunction(["string"], ([path]) => clean(path)),
  ext: goFunction(["string"], ([path]) =>
    path.lastIndexOf(".") > path.lastIndexOf("/") ? path.slice(path.lastIndexOf(".")) : "",
  ),
  isAbs: goFunction(["string"], ([path]) => path.startsWith("/")),
};

function badUrl(): Error {
  return goError("the text is not a valid URL", "check its scheme, its port and each % in it");
}

function unescape(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) throw badUrl();
  return text.replace(/%../g, (escape) => String.fromCharCode(parseInt(escape.slice(1), 16)));
}

/** Spells a user and any password as Go does. */
function userInfo(written: string): string {
  if (/[^-\w.:~!$&'()*+,;=%@]/.test(written)) throw badUrl();
  const parts = written.split(/:([^]*)/, 2);
  return parts.map((part) => percentEncode(bufferOf(unescape(part)), /[^-\w.~$&+,;=]/g)).join(":");
}

const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;
const HOST =
  /^(?:\[([\da-f:.]*:[\da-f:.]*(?:%25[\w.~-]+)?)\]|((?:[-\w.~!$&'()*+,;=<>"\]\x80-\xff]|%25|%[89a-f][\da-f])*))(?::\d*)?$/i;

function parseAuthority(authority: string): Record<string, string> {
  const at = authority.lastIndexOf("@");
  const [host, bracketed, hostname = bracketed ?? ""] = HOST.exec(authority.slice(at + 1)) ?? [];
  if (host === undefined) throw badUrl();
  return {
    host: unescape(host),
    hostname: unescape(hostname),
    userinfo: at < 0 ? "" : userInfo(authority.slice(0, at)),
  };
}

function parseUrl(text: string): Dict {
  const [, scheme = "", rest = "", query = "", fragment = ""] = URL_PARTS.exec(text) ?? [];
  if (/[^ -~\x80-\xff]/.test(rest + query) || (!scheme && /^[^/]*:/.test(rest))) throw badUrl();
  const parts = {
    scheme: scheme.toLowerCase(),
    query,
    fragment: unescape(fragment),
    ...parseTarget(scheme, rest),
  };
  return new Dict(Object.entries(parts));
}

function parseTarget(scheme: string, rest: string): Record<string, string> {
  if (scheme && !rest.startsWith("/")) return { ...parseAuthority(""), path: "", opaque: rest };
  const [lead = "", authority = ""] = (scheme ? /^\/\/([^/]*)/ : /^\/\/(?!\/)([^/]*)/).exec(rest) ?? [];
  return { ...parseAuthority(authority), path: unescape(rest.slice(lead.length)), opaque: "" };
}

function joinUrl({ entries }: Dict): string {
  const part = (key: string): string => {
    const value = entries.has(key) ? entries.get(key) : "";
    if (typeof value !== "string") throw wrongType("string", value);
    return value;
  };
  const [scheme, query] = [part("scheme"), part("query")];
  const fragment = percentEncode(bufferOf(part("fragment")), /[^-\w.~$&+,/:;=?@!()*]/g);
  return (
    (scheme && `${scheme}:`) +
    (part("opaque") || joinTarget(part)) +
    (query && `?${query}`) +
    (fragment && `#${fragment}`)
  );
}

function joinTarget(part: (key: string) => string): string {
  const user = part("userinfo") && `${userInfo(part("userinfo"))}@`;
  const host = percentEncode(bufferOf(part("host")), /[^-\w.~!$&'()*+,;=:[\]<>"]/g);
  const path = percentEncode(bufferOf(part("path")), /[^-\w.~$&+,/:;=@]/g);
  if (user || host || (part("scheme") && path))
    return `//${user}${host}${host && /^[^/]/.test(path) ? "/" : ""}${path}`;
  // Otherwise the start of the path would be read as a scheme.
  return /^[^/]*:/.test(path) ? `./${path}` : path;
}

export const ADDRESS_FUNCTIONS: GoFunctions = {
  ...PATHS,
  ...Object.fromEntries(Object.entries(PATHS).map(([name, same]) => [prefixed("os", name), same])),
  urlParse: goFunction(["string"], ([text]) => parseUrl(text)),
  urlJoin: goFunction(["map"], ([parts]) => joinUrl(parts)),
};
