// A root that gets the same answers on both sides is rendered for the first, and shared with the second.
// Whether a file is secret is one of those answers, and both sides note their secret words in one place.
import type { RenderMemo, Traced } from "../discover/root.ts";

export function renderingOnce(): RenderMemo {
  const done = new Map<string, Traced>();
  return async (key, around, render) => {
    const earlier = done.get(key);
    const trace = earlier?.trace.repeatIn(around);
    if (earlier && trace) return { result: earlier.result, trace };
    const fresh = await render();
    done.set(key, fresh);
    return fresh;
  };
}
