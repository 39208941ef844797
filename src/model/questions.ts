import type { TextSource } from "../core/text-source.ts";
import type { Caller, Spelling } from "./access.ts";
import type { BatchResult } from "./batch.ts";
import type { Fleet } from "./fleet.ts";
import type { CanIResult, ListResult, WhoCanResult } from "./results/access.ts";
import type { ReachResult } from "./results/reach.ts";

/** In the words of the command's flags, which the analysis that answers knows how to read. */
export interface ReachQuestion {
  readonly from: string;
  /** Without it, the answer is all that the sender can reach. */
  readonly to?: string;
  readonly port?: string;
  readonly direction?: "ingress" | "egress";
}

/** Narrows a question about traffic. The fleet stays whole, since other clusters' rules act on the same networks. */
export interface Networks {
  readonly network?: string;
  readonly clusters?: string;
}

/** What can be asked of a fleet, and what comes back. */
export interface Questions {
  "can-i": { question: { caller: Caller; spelling: Spelling }; answer: CanIResult };
  "can-i --list": { question: { caller: Caller; namespace: string | undefined }; answer: ListResult };
  "can-i --batch": { question: TextSource; answer: BatchResult };
  "who-can": { question: Spelling; answer: WhoCanResult };
  reach: { question: ReachQuestion & Networks; answer: ReachResult };
  "reach --batch": { question: { source: TextSource } & Networks; answer: BatchResult };
}

/** Undefined leaves the question to a later row. It throws for one that cannot be answered as it is put. */
export type Answerer<Name extends keyof Questions> = (
  fleet: Fleet,
  question: Questions[Name]["question"],
) => Questions[Name]["answer"] | undefined;

/** Each is loaded only when it is asked. */
export type Answerers = { readonly [Name in keyof Questions]?: () => Promise<Answerer<Name>> };
