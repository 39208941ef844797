// A root whose inputs are the same on both sides is rendered for the first, and replayed for the second.
import { relative, resolve } from "node:path";
import type { Rendered } from "../../model/rendered.ts";
import type { AccessModel } from "../../apis/rbac/access-model.ts";
import type { RenderContext, RenderMemo } from "../../model/context.ts";
import { orNothing } from "../discover/repository.ts";

interface Rendering {
  readonly context: RenderContext;
  readonly inputs: readonly string[];
  readonly result: Rendered;
  readonly accessModels: readonly AccessModel[];
}

export function renderingOnce(): RenderMemo {
  const done = new Map<string, Rendering>();
  return ({ path, kind, inputs }, context, render) => {
    const key = [kind, context.files.display(path), settingsOf(context)].join("\n");
    const earlier = done.get(key);
    if (earlier?.inputs.every((input) => isSame(input, earlier.context, context))) {
      return async () => {
        for (const input of earlier.inputs) inputs.add(moved(input, earlier.context, context));
        context.accessModels?.push(...earlier.accessModels);
        return earlier.result;
      };
    }
    return async (recorded) => {
      const accessModels: AccessModel[] = [];
      const result = await render({ ...recorded, accessModels });
      context.accessModels?.push(...accessModels);
      done.set(key, { context, inputs: [...inputs], result, accessModels });
      return result;
    };
  };
}

/** The variables and locals that a root is rendered with, spelt alike on both sides. */
export function settingsOf({ files, cwd, options }: RenderContext): string {
  const variables = options.variables?.map((input) =>
    "file" in input ? files.display(resolve(cwd, input.file)) : input,
  );
  return JSON.stringify([variables, options.locals]);
}

function moved(path: string, from: RenderContext, to: RenderContext): string {
  return resolve(to.cwd, relative(from.cwd, path));
}

function isSame(path: string, from: RenderContext, to: RenderContext): boolean {
  const [one, other] = [viewOf(path, from), viewOf(moved(path, from, to), to)];
  return one !== undefined && one.every((part, index) => part === other?.[index]);
}

/** All that a renderer can learn of a path. Undefined when it cannot be used. */
function viewOf(path: string, { files }: RenderContext): readonly string[] | undefined {
  return orNothing(() => {
    const kind = files.kind(path);
    if (!kind) return ["absent"];
    const real = files.display(files.realPath(path));
    if (kind === "directory") return [kind, real, files.list(path).join("/")];
    // Text comes first because kpt's setters are applied to it.
    const text = orNothing(() => files.read(path).text);
    return text === undefined
      ? ["bytes", real, Buffer.from(files.readBytes(path)).toString("hex")]
      : [kind, real, text];
  });
}
