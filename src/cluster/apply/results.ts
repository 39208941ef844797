import type { ObjectResult } from "../../model/results/apply.ts";
import { identityOf } from "../../core/identity.ts";
import { scrubbed } from "../../core/masking.ts";
import type { Step } from "./model.ts";

/** The one way from a step to anything that is shown. The server's words lose their secrets here. */
export function resultOf({ action, object, source, live, changes = [], notes, problem }: Step): ObjectResult {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  const safe = (text: string): string => (source ? scrubbed(text, source, object, live ?? {}) : text);
  const result = { action, apiVersion, kind, namespace, name, changes, notes: [...new Set(notes)].map(safe) };
  if (!problem) return result;
  const { file, line, column } = source?.origin([]) ?? {};
  return { ...result, error: { ...problem, message: safe(problem.message), file, line, column } };
}
