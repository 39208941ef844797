import { printable } from "../report/terminal-text.ts";
import type { Terminal } from "./terminal.ts";

/**
 * Shows `label done/total` on standard error while some work runs, and leaves nothing behind. Off a
 * terminal it shows nothing. The work calls `advance` for each item that it finishes, with the total if
 * only the work can know it.
 */
export async function withProgress<T>(
  terminal: Terminal,
  progress: { readonly label: string; readonly total?: number },
  work: (advance: (total?: number) => void) => Promise<T>,
): Promise<T> {
  if (!terminal.isInteractive("stderr") || terminal.env.TERM === "dumb") return work(() => {});
  const { default: createSpinner } = await import("yocto-spinner");
  const spinner = createSpinner();
  let done = 0;
  try {
    return await work((total = progress.total) => {
      spinner.text = `${printable(progress.label)} ${++done}/${total}`;
      // Not before the first item, since a credential plugin may be asking for a password until then.
      if (done === 1) spinner.start();
    });
  } finally {
    spinner.stop();
  }
}
