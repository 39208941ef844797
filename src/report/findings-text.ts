import type { Finding, Severity } from "../core/finding.ts";
import { formatPosition } from "../core/origin.ts";
import { paint, printable, type Style } from "../core/terminal-text.ts";

const STYLES: Readonly<Record<Severity | "unknown", Style>> = {
  error: "red",
  warning: "yellow",
  info: "cyan",
  unknown: "yellow",
};

/** One finding as compilers print it, so that editors and CI logs link to the line. */
export function formatFinding(
  finding: Finding,
  color: boolean,
  label: Severity | "unknown" = finding.severity,
): string {
  const { message, rule, hint } = finding;
  const head = `${printable(formatPosition(finding))}: ${paint(STYLES[label], label, color)}`;
  return `${head}: ${printable(message)} ${paint("dim", `[${rule}]`, color)}\n  fix: ${printable(hint)}\n`;
}
