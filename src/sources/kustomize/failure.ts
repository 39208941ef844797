import type { Files } from "../../core/files.ts";
import { errorAt, type Finding, type Problem } from "../../core/finding.ts";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import { culpritOf } from "./culprit.ts";
import type { Stage, Staged } from "./stage.ts";

const LONGEST_MESSAGE = 600;

/** Words Kustomize's error in terms of the user's files, at the last of them that it names. */
export function failureFinding(stderr: string, stage: Stage, files: Files): Finding {
  // Every copy, file or folder, has a number of its own in its name.
  const byNumber = new Map([...stage.staged].map(([path, staged]) => [path.match(/@\d+/g)?.at(-1), staged]));
  let blamed = stage.staged.get(stage.root) as Staged;
  const lines = withoutDumps(stderr)
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("# Warning"));
  const first = lines.find((line) => /^error: /i.test(line)) ?? lines[0] ?? "it stopped without a message";
  const renamed = first.replaceAll(
    /(?:\.\.\/)*(?:@\d+\/[^/'"]+\/)?(@\d+)(?:\.yaml|\/[^/'":]+)/g,
    (copy, number: string) => {
      const staged = byNumber.get(number);
      blamed = staged ?? blamed;
      return staged ? files.display(staged.path) : copy;
    },
  );
  const cause = innermostCause(renamed);
  const [layer] = [...stage.layers].find(([, folder]) => stage.staged.get(folder) === blamed) ?? [];
  return errorAt((layer && culpritOf(cause, layer, files)) ?? blamed.origin([]), {
    rule: "kustomize/failed",
    message: `Kustomize failed: ${withoutData(cause).slice(0, LONGEST_MESSAGE)}`,
    hint: "correct what it names; `kustomize build` on this folder shows the whole message",
  });
}

export function stoppedProblem(limit: "seconds" | "bytes"): Problem {
  const bound =
    limit === "seconds" ? `${LIMITS.kustomizeSeconds} seconds` : `${inMebibytes(LIMITS.fileBytes)} of output`;
  return {
    rule: "kustomize/limit",
    message: `Kustomize was stopped at the limit of ${bound}`,
    hint: "look for bases that are included many times over, or split the kustomization",
  };
}

/** In two common errors a dump of Kustomize's own data stands before the cause. */
function withoutDumps(stderr: string): string {
  return stderr
    .replace(/ &\{[^}]*\}: id resid\.\S+ \S+ Kind:"(\w+)", \S+ Name:"([^"]*)", \S+\}/, ": $1 $2")
    .replace(/trouble configuring .*\n`: (unable to parse SM or JSON patch).*/s, "$1");
}

/** Kustomize wraps its error once for every folder on the way down. */
function innermostCause(message: string): string {
  const parts = message
    .replace(/^error: /i, "")
    .split(/recursed (?:accumulation of|merging from) path '[^']*': /);
  return (parts.at(-1) ?? "").replace(/^(accumulating (resources|components): )+/, "");
}

/** Kustomize quotes whole objects, patches and literals, any of which may hold a secret. */
function withoutData(message: string): string {
  return message.replace(
    /(literal sources?|patch[=:]|map\[|\{|`|line contains|env source|invalid utf8|for value).*/is,
    (_, lead: string) => (/^[a-z ]+$/i.test(lead) ? `${lead} …` : "…"),
  );
}
