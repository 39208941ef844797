import type { LoadedFleet } from "../model/features.ts";
import type { Questions } from "../model/questions.ts";

/** The answer of the first analysis that takes the question, without the secret words of the sources. */
export async function ask<Name extends keyof Questions>(
  name: Name,
  fleet: LoadedFleet,
  question: Questions[Name]["question"],
): Promise<Questions[Name]["answer"]> {
  for (const { questions = {} } of fleet.features.analyses) {
    const answer = (await questions[name]?.())?.(fleet, question);
    if (answer) return fleet.secrecy?.hidden.conceal(answer) ?? answer;
  }
  throw new Error(`no analysis answers ${name}`);
}
