import { identityOf } from "../../../core/identity.ts";
import type { Rule } from "../../../model/rule.ts";
import { sentTemplatesIn, type Received, type SentTemplate } from "./arrival.ts";
import type { Hub } from "./hub.ts";

export const nameCollision: Rule<Received> = {
  id: "policy/name-collision",
  severity: "error",
  title: "Two policy templates on one cluster have the same name",
  explanation:
    "A cluster keeps the templates of all policies in one namespace, so it refuses the second of a kind and name. Within one Policy, names must differ even between kinds.",
  fix: "Rename one of the templates.",
  *check(arrival) {
    const firsts = new Map<string, SentTemplate>();
    for (const source of sentTemplatesIn(arrival)) {
      const { kind, name } = identityOf(source.object);
      if (!source.policy || !name || name.includes("{{")) continue;
      const keys = [`${kind} ${name}`, `${source.policy.name}/${name}`];
      const first = keys.map((key) => firsts.get(key)).find(Boolean);
      if (!first) keys.forEach((key) => firsts.set(key, source));
      // Two definitions of one Policy are reported as that.
      const isRedefined = first?.policy?.name === source.policy.name && first.policy !== source.policy;
      if (!first || isRedefined) continue;
      yield {
        source,
        path: ["metadata", "name"],
        message: `the template ${name} of Policy ${source.policy.name} has the name of one in Policy ${first.policy?.name}`,
        hint: "rename one of the two",
        related: [{ source: first, path: ["metadata", "name"], message: "the other template" }],
      };
    }
  },
};

const LONGEST = 62;

export const nameTooLong: Rule<Hub> = {
  id: "policy/name-too-long",
  severity: "error",
  title: "A policy's namespace and name are too long together",
  explanation: `The hub labels each cluster's copy with \`NAMESPACE.NAME\`, and so refuses a Policy where the two exceed ${LONGEST} characters.`,
  fix: "Shorten the name or the namespace.",
  *check({ policies }) {
    for (const source of policies) {
      const { namespace, name } = identityOf(source.object);
      const excess = namespace.length + name.length - LONGEST;
      const message = `the namespace and name of Policy ${source.name} exceed ${LONGEST} characters`;
      if (excess > 0)
        yield { source, path: ["metadata", "name"], message, hint: `shorten them by ${excess}` };
    }
  },
};
