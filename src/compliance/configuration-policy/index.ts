import { mistakesInPolicy, unknownAfter } from "../../apis/ocm/field-mistakes.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { loadTemplates } from "../../apis/ocm/templates/engine.ts";
import { remediationOf } from "../../apis/ocm/unwrap/contents.ts";
import { identityOf } from "../../core/identity.ts";
import { fingerprint } from "../../core/value.ts";
import type { Evaluator } from "../../model/evaluator.ts";
import { ofTemplate, together } from "../../model/verdict.ts";
import { judgeConfiguration } from "./configuration.ts";
import { pruning } from "./pruning.ts";

export const configurationPolicy: Evaluator = {
  async prepare(sources, outside) {
    const templates = await loadTemplates(outside, sources.map(({ object }) => object).filter(ocmKindOf));
    return {
      evaluate({ policy, written, isSensitive = false }, { view, cluster }) {
        const source = written ?? policy;
        const isWritten = (word: string): boolean => fingerprint(source.object).includes(word);
        const verdict = together([
          judgeConfiguration({ policy, view, templates, isWritten, isSensitive }),
          unknownAfter(mistakesInPolicy(policy), isSensitive),
        ]);
        const { name, namespace } = identityOf(source.object);
        // A hub delivers each template into the cluster's own namespace.
        const home = (!written && namespace) || cluster.name;
        return ofTemplate(name, together([verdict, pruning(source, verdict, home, view)]));
      },
      withhold: (template, why, { view, cluster }) => pruning(template, why, cluster.name, view),
      isEnforced: ({ policy, remediationAction }) =>
        remediationOf(policy.object, remediationAction) === "enforce",
    };
  },
};
