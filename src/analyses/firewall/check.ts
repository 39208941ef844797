import { isListed } from "../../apis/compute-firewall/declared.ts";
import { resourceName } from "../../apis/compute-firewall/names.ts";
import { groupBy } from "../../core/groups.ts";
import { describeObject } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import type { Placed } from "../../model/placed.ts";
import { perFleet } from "../../model/rule-group.ts";
import type { Rule, Violation } from "../../model/rule.ts";
import type { Declarer } from "./declarers.ts";
import { gapOfPolicy, policiesIn } from "./policies.ts";
import { contentOf, firewallsOf, membersOf, type Member } from "./rule-sets.ts";
import { redundantFirewallRule, shadowedRule } from "./rules/dead.ts";
import { defaultNetwork, iapBypass, openRdp, openSensitivePort, openSsh } from "./rules/exposure.ts";
import { FIELD_RULES, notAnalysed } from "./rules/fields.ts";
import { viewOf } from "./rules/view.ts";

/** Rules of one name in one project. */
function claimsIn(declarers: readonly Declarer[]): Member[][] {
  const keyOf = ({ project, scope, source }: Member): string =>
    [project, scope?.label, resourceName(source.object)].join("\n");
  return [...groupBy(membersOf(declarers), keyOf).values()].filter((same) => same.length > 1);
}

function against(member: Member, other: Member, message: string, hint: string): Violation {
  const path = ["metadata", "name"];
  const related = [{ source: other.source, path, message: `the other, in ${other.declarer.label}` }];
  return { source: member.source, path, message, hint, related };
}

const contestedRule: Rule<Member[][]> = {
  id: "firewall/contested-rule",
  severity: "error",
  title: "Two objects claim one firewall rule",
  explanation:
    "A rule's name is unique in its project. Two objects in one place that claim it are an error. Two places that give it different content are a warning: their controllers would undo each other, unless only one is ever deployed. Each place's version of the network is then analysed on its own.",
  fix: "Give each rule its own name, or each environment its own project.",
  *check(claims) {
    for (const same of claims) {
      const declared = same.filter((member) => !isListed(member));
      for (const [index, member] of declared.entries()) {
        const earlier = declared.slice(0, index);
        const neighbour = earlier.find(({ declarer }) => declarer === member.declarer);
        const other = neighbour ?? earlier.find((each) => contentOf(each) !== contentOf(member));
        if (!other) continue;
        const rule = `the rule ${resourceName(member.source.object)}${member.project ? ` of project ${member.project}` : ""}`;
        const message = neighbour
          ? `${rule} is also claimed by ${describeObject(other.source.object)}`
          : `${rule} is different in ${member.declarer.label} and in ${other.declarer.label}`;
        const hint = "give each rule its own name, or each environment its own project";
        yield { ...against(member, other, message, hint), severity: neighbour ? "error" : "warning" };
      }
    }
  },
};

const driftedRule: Rule<Member[][]> = {
  id: "firewall/drifted-rule",
  severity: "warning",
  title: "A listed firewall rule differs from the declared one",
  explanation:
    "A listing from the API or gcloud holds a rule of the same name and project that matches other traffic. The analysis goes on with the declared rule.",
  fix: "Apply the declared rule, or bring it in line with the live one.",
  *check(claims) {
    for (const same of claims) {
      const [listed, declared] = [same.find(isListed), same.find((member) => !isListed(member))];
      if (!listed?.rule || !declared?.rule || contentOf(listed) === contentOf(declared)) continue;
      const message = `the live rule ${listed.rule.name} matches other traffic than this one`;
      yield against(declared, listed, message, "apply this rule, or bring it in line with the live one");
    }
  },
};

const firewalls = oncePer(firewallsOf);

/** More cases of that rule, which the catalogue lists once. */
const unanalysedPolicies: Rule<readonly Placed[]> = {
  ...notAnalysed,
  check: (policies) =>
    policies.map((source) => {
      const gap = gapOfPolicy(source);
      return {
        source,
        path: [],
        message: gap.message,
        hint: gap.hint,
        gap: { cause: gap.cause, mayHide: gap.mayHide, basis: gap.basis },
      };
    }),
};

export const groups = [
  perFleet([...FIELD_RULES, notAnalysed], (fleet) =>
    firewalls(fleet).declarers.flatMap(({ declared, expected }) => [...declared, ...expected]),
  ),
  { ...perFleet([unanalysedPolicies], ({ destinations }) => policiesIn(destinations)), rules: [] },
  perFleet([contestedRule, driftedRule], (fleet) => claimsIn(firewalls(fleet).declarers)),
  perFleet(
    [shadowedRule, redundantFirewallRule, openSsh, openRdp, openSensitivePort, iapBypass, defaultNetwork],
    (fleet) => firewalls(fleet).sets.map(viewOf),
  ),
];
