import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { noticeSignals, onEarlyExit } from "./early-exit.ts";

/** Runs an action on a private temporary folder that holds the given files, by relative path. */
export async function withScratchFolder<T>(
  files: ReadonlyMap<string, string | Uint8Array>,
  action: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fleetward-")));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  // After any program that works in it has been stopped.
  const release = onEarlyExit(remove, { alwaysLast: true });
  try {
    for (const parent of new Set([...files.keys()].map(dirname)))
      mkdirSync(join(folder, parent), { recursive: true });
    for (const [path, content] of files) writeFileSync(join(folder, path), content);
    return await action(folder);
  } finally {
    remove();
    await noticeSignals();
    release();
  }
}
