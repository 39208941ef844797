// What of a root module is secret: its sensitive values, and whatever it makes of files that Git ignores.
import type { Files } from "../../../core/files.ts";
import type { Finding } from "../../../core/finding.ts";
import type { HiddenWords } from "../../../core/hidden-words.ts";
import { secretPaths } from "../../../core/masking.ts";
import { formatPosition, type Sourced } from "../../../core/origin.ts";
import type { Rendered } from "../../../model/rendered.ts";
import { isJustMarked, sensitivePaths, withSensitive, wordsAt } from "../../../core/sensitive.ts";
import { fingerprint } from "../../../core/value.ts";
import { SecretWatch } from "../../../languages/hcl/evaluate/secrecy.ts";
import { renderRoot, type Root } from "./root.ts";

interface Keeping {
  readonly hidden: HiddenWords;
  readonly isSecret: (path: string) => boolean;
  readonly marksObjects: boolean;
}

/**
 * To Terraform an ignored file is not sensitive, and taking it to be could change the objects. So they come from
 * a faithful run. If that read such a file, a second run, in which the file is sensitive, shows where it went.
 */
export function renderKeepingSecrets(root: Root, { hidden, isSecret, marksObjects }: Keeping): Rendered {
  const secretFiles = new Set<string>();
  const watch = new SecretWatch();
  const noted = (path: string): string => {
    if (isSecret(path)) secretFiles.add(root.files.display(path));
    return path;
  };
  const files: Files = {
    ...root.files,
    read: (path) => root.files.read(noted(path)),
    readBytes: (path) => root.files.readBytes(noted(path)),
  };
  const faithful = renderRoot({ ...root, files }, watch);
  hidden.addSensitive(
    [...watch.sensitive, ...markedWords(faithful)].filter((word) => !watch.released.has(word)),
  );
  if (secretFiles.size === 0) return faithful;
  const tracing = new SecretWatch(secretFiles);
  const traced = renderRoot(root, tracing);
  hidden.addIgnored(tracing.sensitive);
  const result = withMarksOf(traced, faithful);
  return marksObjects ? result : { ...result, objects: faithful.objects };
}

/** A Secret's data is left out: no sentence quotes it, and it often holds everyday words. */
function markedWords({ objects, cloud }: Rendered): string[] {
  const marked = [...objects, ...(cloud?.objects ?? [])].filter(isJustMarked);
  return marked.flatMap((source) => {
    const masked = new Set(secretPaths(source.object).map((path) => JSON.stringify(path)));
    const paths = sensitivePaths(source).filter((path) => !masked.has(JSON.stringify(path)));
    return wordsAt(source.object, paths);
  });
}

function withMarksOf(traced: Rendered | undefined, faithful: Rendered): Rendered {
  const twins = new Map<string, Sourced[]>();
  for (const source of traced?.objects ?? []) {
    const key = fingerprint(source.object);
    twins.set(key, [...(twins.get(key) ?? []), source]);
  }
  const placeOf = (finding: Finding): string => `${finding.rule} ${formatPosition(finding)}`;
  const errors = new Map(traced?.findings.map((finding) => [placeOf(finding), finding]));
  return {
    // An object that the second run does not give depends on the file in some way.
    objects: faithful.objects.map(
      (source) => twins.get(fingerprint(source.object))?.shift() ?? withSensitive(source, [[]]),
    ),
    findings: faithful.findings.map((own) => (own.severity === "error" && errors.get(placeOf(own))) || own),
    unknowns: faithful.unknowns,
    ...(faithful.cloud && { cloud: withMarksOf(traced?.cloud, faithful.cloud) }),
  };
}
