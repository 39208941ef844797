import { githubCommand } from "../markup.ts";
import type { CheckResult } from "../../model/results/check.ts";
import { coverageLines, messageLines } from "./wording.ts";

const COMMANDS = { error: "error", warning: "warning", info: "notice" } as const;

/** Annotations for GitHub Actions. Coverage comes first, because GitHub shows only the first few of each level. */
export function checkGithub(result: CheckResult): string {
  const level = ({ complete: "notice", partial: "warning", none: "error" } as const)[result.summary.coverage];
  const annotations = result.findings.map((finding) => {
    const { severity, file, line, column, rule } = finding;
    return githubCommand(COMMANDS[severity], { file, line, col: column, title: rule }, messageLines(finding));
  });
  return githubCommand(level, { title: "fleetward check" }, coverageLines(result)) + annotations.join("");
}
