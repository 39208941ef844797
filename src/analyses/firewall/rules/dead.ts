import type { FirewallRule } from "../../../apis/compute-firewall/model.ts";
import type { DeadRule } from "../../../apis/compute-firewall/traffic/dead-rules.ts";
import { someOf } from "../../../core/words.ts";
import type { Evidence, Rule } from "../../../model/rule.ts";
import type { NetworkView } from "./view.ts";

const NAME = ["metadata", "name"];
const MOST_NAMED = 20;

function actionOf({ allows }: FirewallRule): string {
  return allows ? "allow" : "deny";
}

function namesOf({ rule, by }: DeadRule): string {
  return someOf(
    by.map((other) => other?.name ?? `the implied ${actionOf(rule)}`),
    5,
  );
}

function evidenceOf({ by }: DeadRule): Evidence[] {
  return by.slice(0, MOST_NAMED).flatMap((other) =>
    other
      ? {
          source: other.source,
          path: NAME,
          message: `${other.name}: ${actionOf(other)} at priority ${other.priority}`,
        }
      : [],
  );
}

export const shadowedRule: Rule<readonly NetworkView[]> = {
  id: "firewall/shadowed-rule",
  severity: "warning",
  title: "A firewall rule never decides a packet",
  explanation:
    "Rules that come before it, or tie with it, match everything that it does. This is exact: it includes several rules that cover one jointly, by ranges, ports or tags. Of two equal rules the later is reported.",
  fix: "Delete the rule, or give it a lower priority number if it is meant to win.",
  *check(views) {
    for (const dead of views.flatMap((view) => view.dead)) {
      const { rule, by, kind } = dead;
      if (kind !== "shadowed") continue;
      const opposed = by.find((other) => other?.allows !== rule.allows);
      yield {
        source: rule.source,
        path: NAME,
        message: `the ${actionOf(rule)} rule ${rule.name} never applies: it is covered by ${namesOf(dead)}${by.length > 1 ? " together" : ""}`,
        hint: opposed
          ? `if it is meant to win over ${opposed.name}, give it a priority below ${opposed.priority}; otherwise delete it`
          : "delete it",
        related: evidenceOf(dead),
      };
    }
  },
};

export const redundantFirewallRule: Rule<readonly NetworkView[]> = {
  id: "firewall/redundant-rule",
  severity: "warning",
  title: "Deleting a firewall rule would change no verdict",
  explanation:
    "Whatever it decides, later rules would decide the same way. All the shadowed and redundant rules of a network can be deleted together. It is only a note when the rule logs, when it spells out the implied rule, or when some of the network's rules are unknown.",
  fix: "Delete the rule, unless it is kept for its logs or as a safeguard.",
  *check(views) {
    for (const { dead: all, gaps } of views) {
      for (const dead of all.filter(({ kind }) => kind === "redundant")) {
        const { rule, by } = dead;
        const isKeptOnPurpose = rule.logging !== undefined || by.includes(undefined);
        const among = gaps.length > 0 ? " among the rules that are known" : "";
        yield {
          source: rule.source,
          path: NAME,
          severity: isKeptOnPurpose || gaps.length > 0 ? "info" : "warning",
          message: `the ${actionOf(rule)} rule ${rule.name} changes no verdict${among}: ${namesOf(dead)} would decide the same`,
          hint: rule.logging ? "delete it if its logs are not needed: they would be lost" : "delete it",
          related: evidenceOf(dead),
        };
      }
    }
  },
};
