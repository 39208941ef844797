import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Git } from "./git.ts";

interface Waiter {
  resolve(content: Buffer): void;
  reject(error: Error): void;
}

/** Reads objects through one lasting `git cat-file`: starting git for each would cost more than decrypting it. */
export class ObjectReader {
  readonly #git: Git;
  readonly #waiting: Waiter[] = [];
  #child: ChildProcessWithoutNullStreams | undefined;
  #unread = Buffer.alloc(0);

  constructor(git: Git) {
    this.#git = git;
  }

  read(id: string): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      (this.#child ??= this.#start()).stdin.write(`${id}\n`);
      this.#waiting.push({ resolve, reject });
    });
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = this.#git.start(["cat-file", "--batch"]);
    child.stderr.resume();
    child.stdout.on("data", (chunk: Buffer) => {
      this.#unread = Buffer.concat([this.#unread, chunk]);
      while (this.#answerNext());
    });
    // A failure to start is followed by `close`.
    child.on("error", () => {});
    child.on("close", () => {
      [this.#child, this.#unread] = [undefined, Buffer.alloc(0)];
      for (const waiter of this.#waiting.splice(0)) waiter.reject(new Error("git cat-file ended"));
    });
    return child;
  }

  /** An answer is `ID TYPE SIZE`, the content and a newline; or `ID missing`. */
  #answerNext(): boolean {
    const start = this.#unread.indexOf("\n") + 1;
    if (start === 0) return false;
    const [id, , size] = this.#unread.toString("latin1", 0, start - 1).split(" ");
    const end = size === undefined ? start : start + Number(size) + 1;
    if (end > this.#unread.length) return false;
    const waiter = this.#waiting.shift();
    if (size === undefined) waiter?.reject(new Error(`the clone of the store lacks object ${id}`));
    else waiter?.resolve(this.#unread.subarray(start, end - 1));
    this.#unread = this.#unread.subarray(end);
    return true;
  }
}
