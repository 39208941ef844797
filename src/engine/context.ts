import { basename } from "node:path";
import { FileError, type Files } from "../core/files.ts";
import type { Linked, RenderContext, RenderOptions, RenderRequest } from "../model/context.ts";
import type { Rendered } from "../model/rendered.ts";
import { isNeeded } from "../model/row.ts";
import type { SourceRow } from "../model/source.ts";
import { refusingStandIns } from "./stand-ins.ts";
import { Trace, type Checkout } from "./trace.ts";

/** What sources are read with: one repository, and one choice of settings. */
export interface RenderScope extends Checkout, Pick<RenderContext, "plugin" | "isPreview"> {
  readonly sources: readonly SourceRow[];
  readonly options: RenderOptions;
}

/** A context whose every question goes to `trace`, through any depth of sources. */
export function contextOf(scope: RenderScope, trace = new Trace(scope)): RenderContext {
  const { sources, cwd, options, plugin, env, secrecy, isPreview } = scope;
  const over = (files: Files): RenderContext => ({
    files,
    cwd,
    options,
    plugin,
    isPreview,
    secrecy: secrecy && {
      hidden: secrecy.hidden,
      isForPrinting: secrecy.isForPrinting,
      isSecret: (path) => trace.isSecret(path),
    },
    env: (prefix) => trace.env(prefix),
    render: (request) => render(request, sources, over(request.files ?? files)),
    link: (parts) => link(parts, sources),
    run: async (...job) => (await import("../adapters/renderers.ts")).runRenderer(...job, env),
  });
  return over(refusingStandIns(trace.files));
}

async function render(
  request: RenderRequest,
  sources: readonly SourceRow[],
  context: RenderContext,
): Promise<Rendered> {
  const { source, path } = request;
  for (const row of source
    ? sources.filter(({ id }) => id === source)
    : takersOf(path, sources, context.files)) {
    const result = await (await row.load()).render?.(request, context);
    if (result) return result;
  }
  throw new FileError({
    rule: "source/no-root",
    message: `nothing to read was found in ${context.files.display(path)}`,
    hint: "name a file, or a folder that is a root",
  });
}

/** The rows that may render a path, in the order in which they are asked. */
function takersOf(path: string, sources: readonly SourceRow[], files: Files): SourceRow[] {
  if (files.kind(path) === "directory") {
    const names = files.list(path);
    return sources.filter((row) => marks(row, "folder", names));
  }
  const [name, { text }] = [basename(path), files.read(path)];
  return sources.filter(
    (row) => marks(row, "folder", [name]) || marks(row, "file", [name]) || row.mayRender?.(text, name),
  );
}

/** Whether one of the names is enough to make a file the row's own, in the given way. */
export function marks(row: SourceRow, way: "folder" | "file" | "package", names: readonly string[]): boolean {
  return row.files.some(({ name, text, is }) => is === way && !text && names.some((each) => name.test(each)));
}

export async function link<T extends Rendered>(
  given: readonly T[],
  sources: readonly SourceRow[],
): Promise<Linked<T>> {
  let parts = given;
  const done: Linked<T>[] = [];
  for (const row of sources.filter(({ reads }) => reads)) {
    const isOwn = ({ objects, facts }: T): boolean =>
      isNeeded(row, objects) || (facts?.some(({ kind }) => kind === row.id) ?? false);
    const linked = parts.some(isOwn) ? await (await row.load()).link?.(parts) : undefined;
    if (linked) done.push(linked);
    parts = linked?.parts ?? parts;
  }
  return { parts, findings: () => done.flatMap((linked) => linked.findings()) };
}
