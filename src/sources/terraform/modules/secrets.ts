// What of a root module is secret: its sensitive values, and whatever it makes of files that Git ignores.
import { cloudOf } from "../../../apis/compute-firewall/cloud.ts";
import type { Files } from "../../../core/files.ts";
import type { Finding } from "../../../core/finding.ts";
import { secretPaths } from "../../../core/masking.ts";
import { formatPosition, type Sourced } from "../../../core/origin.ts";
import { isJustMarked, sensitivePaths, withSensitive, wordsAt } from "../../../core/sensitive.ts";
import { fingerprint } from "../../../core/value.ts";
import { SecretWatch } from "../../../languages/hcl/evaluate/secrecy.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import type { SourceSecrecy } from "../../../model/secrecy.ts";
import { renderRootModule, type RootModule } from "./root.ts";

/**
 * To Terraform an ignored file is not sensitive, and taking it to be could change the objects. So they come from
 * a faithful run. If that read such a file, a second run, in which the file is sensitive, shows where it went.
 */
export function renderKeepingSecrets(
  root: RootModule,
  { hidden, isSecret, isForPrinting }: SourceSecrecy,
): Rendered {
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
  const faithful = renderRootModule({ ...root, files }, watch);
  hidden.addSensitive(
    [...watch.sensitive, ...markedWords(faithful)].filter((word) => !watch.released.has(word)),
  );
  if (secretFiles.size === 0) return faithful;
  const tracing = new SecretWatch(secretFiles);
  const traced = renderRootModule(root, tracing);
  hidden.addIgnored(tracing.sensitive);
  const result = withMarksOf(traced, faithful);
  return isForPrinting ? { ...result, objects: faithful.objects } : result;
}

/** A Secret's data is left out: no sentence quotes it, and it often holds everyday words. */
function markedWords(result: Rendered): string[] {
  const marked = [...result.objects, ...(cloudOf(result)?.objects ?? [])].filter(isJustMarked);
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
  const facts = faithful.facts?.map((fact) =>
    fact.objects ? { ...fact, ...withMarksOf(traced && cloudOf(traced), rendered(fact)) } : fact,
  );
  return {
    ...faithful,
    // An object that the second run does not give depends on the file in some way.
    objects: faithful.objects.map((source) => {
      const twin = twins.get(fingerprint(source.object))?.shift();
      return twin ? { ...source, origin: twin.origin } : withSensitive(source, [[]]);
    }),
    findings: faithful.findings.map((own) => (own.severity === "error" && errors.get(placeOf(own))) || own),
    ...(facts && { facts }),
  };
}
