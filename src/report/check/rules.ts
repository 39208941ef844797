import type { RuleInfo } from "../../model/rule.ts";

function references({ cis = [], nist = [] }: RuleInfo): string {
  return [...cis.map((item) => `CIS ${item}`), ...nist.map((item) => `NIST SP 800-53 ${item}`)].join(", ");
}

function wrapped(paragraph: string): string {
  return paragraph.replaceAll(/(.{1,88})(?: +|$)/g, "$1\n").trimEnd();
}

export function ruleText(rule: RuleInfo): string {
  const { id, severity, title, explanation, fix } = rule;
  const paragraphs = [title, explanation, `Fix: ${fix}`, references(rule)].filter(Boolean).map(wrapped);
  return `${id} (${severity})\n\n${paragraphs.join("\n\n")}\n`;
}

export function ruleList(rules: readonly RuleInfo[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length));
  return rules
    .map(({ id, severity, title }) => `${id.padEnd(width)}  ${severity.padEnd(7)}  ${title}\n`)
    .join("");
}

const INTRODUCTION = `# Rules

<!-- Made from the rules themselves by \`npm run schemas\`. Do not edit. -->

Every finding carries one of these ids, and \`fleetward explain RULE\` prints the same text. The severity is the usual one: some rules weigh each case. [Checking a repository](check.md) describes waivers and baselines.`;

/** The text of docs/rules.md. */
export function rulesPage(rules: readonly RuleInfo[]): string {
  const areas = [...new Set(rules.map(({ id }) => id.slice(0, id.indexOf("/"))))];
  const section = (rule: RuleInfo): string[] => [
    `### ${rule.id}`,
    `**${rule.title}** (${rule.severity})`,
    rule.explanation,
    `Fix: ${rule.fix}`,
    references(rule),
  ];
  const blocks = [
    INTRODUCTION,
    `Areas: ${areas.map((area) => `[${area}](#${area})`).join(", ")}.`,
    ...areas.flatMap((area) => [
      `## ${area}`,
      ...rules.filter(({ id }) => id.startsWith(`${area}/`)).flatMap(section),
    ]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
