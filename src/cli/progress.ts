import { printable } from "../report/terminal-text.ts";
import type { Terminal } from "./terminal.ts";

/**
 * Shows `label done/total` on standard error while some work runs, and leaves nothing behind. Off a
 * terminal it shows nothing. The work calls `advance` for each item that it finishes.
 */
export async function withProgress<T>(
  terminal: Terminal,
  { label, total }: { readonly label: string; readonly total: number },
  work: (advance: () => void) => Promise<T>,
): Promise<T> {
  if (!terminal.isInteractive("stderr") || terminal.env.TERM === "dumb") return work(() => {});
  const { default: createSpinner } = await import("yocto-spinner");
  const spinner = createSpinner();
  let done = 0;
  try {
    return await work(() => {
      spinner.text = `${printable(label)} ${++done}/${total}`;
      // Not before the first item, since a credential plugin may be asking for a password until then.
      if (done === 1) spinner.start();
    });
  } finally {
    spinner.stop();
  }
}
