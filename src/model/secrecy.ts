import type { Files } from "../core/files.ts";
import type { HiddenWords } from "../core/hidden-words.ts";

/** What one run knows to be secret. */
export interface Secrecy {
  readonly hidden: HiddenWords;
  /** The objects are printed as they are, and a mark would only keep hub templates from reading them. */
  readonly isForPrinting: boolean;
  /** `secret` is a file that Git ignores, and `named` such a file that the user asked about. Links are followed. */
  standingOf(path: string, files: Files): "open" | "named" | "secret";
}

/** A source's share of it. */
export interface SourceSecrecy extends Pick<Secrecy, "isForPrinting"> {
  readonly hidden: Pick<HiddenWords, "addSensitive" | "addIgnored">;
  /** Whether what a file holds must stay out of reports. */
  readonly isSecret: (path: string) => boolean;
}
