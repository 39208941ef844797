import type { Position } from "../../core/origin.ts";
import { printable } from "../../core/terminal-text.ts";
import { inWords } from "../../core/words.ts";
import { describePermission, describeRequest, describeScopes } from "../../model/access.ts";
import type {
  AccessStep,
  Answered,
  CanIResult,
  Cited,
  Granted,
  Holders,
  ListResult,
  Reached,
  Recipient,
  Scoped,
  Way,
  WhoCanResult,
} from "../../model/results/access.ts";

const WAYS: Readonly<Record<Way, string>> = {
  direct: "Directly",
  workload: "Through a workload",
  indirect: "By acting as someone else",
  passsecret: "By writing a PassSecret",
  copy: "From another Secret with the same entries",
  operator: "With the operator's key",
  grant: "By writing a PassSecretGrant",
};

const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function text(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}

/** The first line is `yes`, `no` or `unknown`, for scripts. */
export function canIText(result: CanIResult): string {
  const verdict = (allowed: boolean, isCertain: boolean): string =>
    isCertain ? (allowed ? "yes" : "no") : "unknown";
  const body = sections(result, (answer) => ({
    title: `${verdict(answer.allowed, answer.certain)} to ${describeRequest(answer.request)}`,
    lines: [...masters(result.groups), ...answer.grants.flatMap(grantLines)],
  }));
  return text([verdict(result.allowed, result.certain), ...body]);
}

export function listText(result: ListResult): string {
  const body = sections(result, ({ grants, complete }) => ({
    title: complete ? "permissions" : "known permissions",
    lines: [...masters(result.groups), ...permissionLines(grants)],
  }));
  return text([`${result.user || "Anyone"} in ${inWords(result.groups, Infinity)}`, ...body]);
}

export function whoCanText(result: WhoCanResult, showsBuiltin: boolean): string {
  const body = sections(result, (answer) => ({
    title: `who can ${answer.question}${answer.complete ? "" : ", as far as is known"}`,
    lines: holderLines(answer, showsBuiltin),
  }));
  return text(body.slice(1));
}

function sections<Answer>(
  { answers, unseen }: Answered<Answer>,
  show: (answer: Scoped & Answer) => { title: string; lines: readonly string[] },
): string[] {
  const parts = answers.flatMap((answer) => {
    const { title, lines } = show(answer);
    const place = inWords(answer.clusters.length > 0 ? answer.clusters : answer.destinations, 4);
    return [
      "",
      `${place}: ${title}`,
      ...indent([...lines, ...answer.unseen.map((gap) => `Not seen: ${gap}`)]),
    ];
  });
  return [...parts, "", ...unseen.map((gap) => `Not seen: ${gap}`)];
}

function masters(groups: readonly string[]): string[] {
  return groups.includes("system:masters") ? ["system:masters may do anything, whatever RBAC says"] : [];
}

function place({ file, line }: Partial<Position>): string {
  return file === undefined ? "built in" : `${file}:${line}`;
}

function cite(cited: Cited): string {
  return `${cited.object} (${place(cited)})`;
}

function source({ binding, rule }: Granted): string {
  return binding ? `${cite(binding)} > ${cite(rule)}` : cite(rule);
}

function grantLines(grant: Granted): string[] {
  return [`${grant.subject} may ${describePermission(grant.permission)}`, `  ${source(grant)}`];
}

function permissionLines(grants: readonly Granted[]): string[] {
  let heading: string | undefined;
  return grants.flatMap((grant) => {
    const own = `${grant.subject} ${describeScopes([grant.namespace])}, by ${grant.binding ? cite(grant.binding) : ""}`;
    const line = `  ${describePermission(grant.permission)}  (${place(grant.rule)})`;
    const lines = own === heading ? [line] : [own, line];
    heading = own;
    return lines;
  });
}

function holderLines({ subjects, recipients = [] }: Holders, showsBuiltin: boolean): string[] {
  const shown = subjects.filter(({ builtin }) => showsBuiltin || !builtin);
  const hidden = new Set(
    subjects.filter(({ builtin }) => builtin && !showsBuiltin).map(({ subject }) => subject),
  );
  const block = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...indent(lines)] : [];
  return [
    ...(shown.length === 0 ? ["No subject that the sources bind"] : []),
    ...Object.entries(WAYS).flatMap(([way, title]) =>
      block(title, shown.filter((one) => one.way === way).flatMap(routeLines)),
    ),
    ...block("By decrypting the store", recipients.map(recipientLine)),
    ...(hidden.size > 0 ? [`Kubernetes' own subjects: ${inWords(hidden, 1)} (--builtin lists them)`] : []),
  ];
}

function routeLines({ subject, steps }: Reached): string[] {
  return [subject, ...indent(steps.flatMap(stepLines))];
}

function stepLines({ action, becomes, assumption, grants }: AccessStep): string[] {
  return [
    `${action}${becomes ? `, and so acts as ${becomes}, which` : ""}`,
    ...indent([...grants.map(source), ...(assumption ? [`if ${assumption}`] : [])]),
  ];
}

function recipientLine(recipient: Recipient): string {
  const { entry, keyId, name, note } = recipient;
  const who = [name, keyId && `key ${keyId}`, note].filter(Boolean).join(", ");
  return `${entry}: ${who} (${place(recipient)})`;
}
