// What a rendering asked, and was told. While every answer stays the same, so does the rendering.
import { relative, resolve } from "node:path";
import type { Environment } from "../adapters/programs.ts";
import { fileProblem, orNothing, type Files } from "../core/files.ts";
import type { Secrecy } from "../model/secrecy.ts";

/** All that a rendering can ask about. */
export interface Checkout {
  readonly files: Files;
  readonly cwd: string;
  readonly env: Environment;
  readonly secrecy?: Secrecy;
}

type FileQuestion = Exclude<keyof Files, "root" | "display">;

interface Exchange {
  readonly question: FileQuestion | "env" | "isSecret";
  /** An absolute path, or the start of variables' names. */
  readonly about: string;
  /** Spelt alike in every checkout. For a refusal it is the problem's text. */
  readonly answer: string;
  readonly isRefused?: boolean;
}

export class Trace {
  /** The absolute paths that were asked about, with and without symbolic links resolved. */
  readonly inputs = new Set<string>();
  /** The same files, with each question recorded. */
  readonly files: Files;
  readonly #exchanges = new Map<string, Exchange>();
  readonly #around: Checkout;

  constructor(around: Checkout) {
    const { files } = around;
    this.#around = around;
    this.files = {
      root: files.root,
      display: (path) => files.display(path),
      kind: this.#recording("kind", String),
      realPath: this.#recording("realPath", (real) => files.display(real)),
      read: this.#recording("read", ({ text }) => text),
      readBytes: this.#recording("readBytes", (bytes) => Buffer.from(bytes).toString("latin1")),
      list: this.#recording("list", (names) => names.join("/")),
    };
  }

  env(prefix: string): Record<string, string> {
    const entries = Object.entries(this.#around.env).filter(
      (entry): entry is [string, string] => entry[0].startsWith(prefix) && entry[1] !== undefined,
    );
    this.#note({ question: "env", about: prefix, answer: JSON.stringify(entries) });
    return Object.fromEntries(entries);
  }

  isSecret(path: string): boolean {
    const { files, secrecy } = this.#around;
    const isSecret = secrecy?.standingOf(path, files) === "secret";
    this.#note({ question: "isSecret", about: path, answer: String(isSecret) });
    return isSecret;
  }

  /** Whether any answer holds this text. */
  hasRead(text: string): boolean {
    return [...this.#exchanges.values()].some(({ answer }) => answer.includes(text));
  }

  /** Asks the same questions of another checkout. Undefined unless every answer is the same there. */
  repeatIn(other: Checkout): Trace | undefined {
    const again = new Trace(other);
    for (const { question, about: here, answer, isRefused } of this.#exchanges.values()) {
      const about = question === "env" ? here : resolve(other.cwd, relative(this.#around.cwd, here));
      if (question === "env") again.env(about);
      else if (question === "isSecret") again.isSecret(about);
      else orNothing(() => again.files[question](about));
      const there = again.#exchanges.get(`${question} ${about}`);
      if (there?.answer !== answer || there.isRefused !== isRefused) return undefined;
    }
    return again;
  }

  #note(exchange: Exchange): void {
    this.#exchanges.set(`${exchange.question} ${exchange.about}`, exchange);
  }

  #recording<Q extends FileQuestion>(
    question: Q,
    spell: (answer: ReturnType<Files[Q]>) => string,
  ): (path: string) => ReturnType<Files[Q]> {
    const { files } = this.#around;
    return (about) => {
      if (!this.inputs.has(about))
        this.inputs.add(about).add(orNothing(() => files.kind(about) && files.realPath(about)) ?? about);
      try {
        const answer = files[question](about) as ReturnType<Files[Q]>;
        this.#note({ question, about, answer: spell(answer) });
        return answer;
      } catch (error) {
        this.#note({ question, about, answer: JSON.stringify(fileProblem(error)), isRefused: true });
        throw error;
      }
    };
  }
}
