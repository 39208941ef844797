import type { Terminal } from "./terminal.ts";

/**
 * Shows `label done/total` while some work runs. The work calls `advance` for each item that it finishes,
 * with the total if only the work can know it. Nothing shows before the first, since a credential plugin
 * may be asking for a password until then.
 */
export async function withProgress<T>(
  terminal: Terminal,
  progress: { readonly label: string; readonly total?: number },
  work: (advance: (total?: number) => void) => Promise<T>,
): Promise<T> {
  let done = 0;
  try {
    return await work((total = progress.total) => terminal.status(`${progress.label} ${++done}/${total}`));
  } finally {
    terminal.status();
  }
}
