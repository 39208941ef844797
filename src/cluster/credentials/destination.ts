// Where credentials may be written. All of it is settled before any is issued.
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import type { KubeconfigRequest } from "../../adapters/kube/kubeconfig.ts";
import { holdsOnly, ignoreFolder, wouldBeAdded } from "../../adapters/out-of-git.ts";
import { checkWritable, realLocation } from "../../adapters/output-path.ts";
import { textAt } from "../../adapters/whole-file.ts";
import type { AccessIdentity } from "../../apis/rbac/identities.ts";
import { isInside } from "../../core/paths.ts";
import { isIssuedKubeconfig, KUBECONFIG_NAME, TLS_FILES } from "./kubeconfig-file.ts";
import { settingPath } from "./own-kubeconfig.ts";
import pMap from "p-map";

const DEFAULT_FOLDER = "files";

const USER_FILES = [KUBECONFIG_NAME, ...Object.values(TLS_FILES)];

interface Choice extends KubeconfigRequest {
  /** `--out` */
  readonly out: string | undefined;
  /** `output_files_path` */
  readonly setting: string | undefined;
  readonly repositories: readonly string[];
}

export interface KubeconfigOutput {
  /** As results spell it. */
  readonly out: string;
  /** Writes the `.gitignore` files that must come before any credential. */
  prepare(): void;
}

export async function planDestination(
  identities: readonly AccessIdentity[],
  choice: Choice,
): Promise<KubeconfigOutput> {
  const { out, setting, cwd, env } = choice;
  const top = out === undefined ? settingPath(setting ?? DEFAULT_FOLDER, choice) : resolve(cwd, out);
  const owners = new Map<string, AccessIdentity>();
  for (const identity of identities) {
    const folder = join(top, identity.folder);
    const paths = filesOf(identity).map((name) => join(folder, name));
    if (out === undefined) paths.forEach((path) => refuseLeaving(path, choice));
    paths.forEach(refuseForeign);
    const other = owners.get(realLocation(folder));
    if (other) throw new Error(`a link gives ${other.name} and ${identity.name} one folder; remove it`);
    owners.set(realLocation(folder), identity);
  }
  const isExposed = await pMap(
    identities,
    (each) => wouldBeAdded(join(top, each.folder), filesOf(each), env),
    { concurrency: 4 },
  );
  const ignored = foldersToIgnore(
    top,
    identities.filter((_, index) => isExposed[index]),
  );
  return {
    out: out ?? (setting?.startsWith("~") ? top : (setting ?? DEFAULT_FOLDER)),
    prepare: () => ignored.forEach(ignoreFolder),
  };
}

function filesOf({ kind }: AccessIdentity): readonly string[] {
  return kind === "User" ? USER_FILES : [KUBECONFIG_NAME];
}

/** The access file may choose a folder in its repository. The default one may not be a link to elsewhere. */
function refuseLeaving(path: string, { setting, repositories, cwd }: Choice): void {
  const real = realLocation(path);
  const homes = (setting === undefined ? [cwd] : repositories).map((home) => realLocation(home));
  if (homes.some((home) => isInside(home, real) && !/[/\\]\.git[/\\]/i.test(real.slice(home.length)))) return;
  const what = setting === undefined ? `the folder ${DEFAULT_FOLDER}` : `output_files_path ${setting}`;
  throw new Error(`${what} leads outside the repository's files, to ${real}; only --out may do that`);
}

function refuseForeign(path: string): void {
  checkWritable(path);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  const text = stats.isFile() ? (textAt(path) ?? "") : undefined;
  const isOurs =
    text !== undefined && (!path.endsWith(KUBECONFIG_NAME) || !text.trim() || isIssuedKubeconfig(text));
  if (!isOurs)
    throw new Error(
      `${path} is not an issued credential, so it is not replaced; move it, or choose another folder with --out`,
    );
}

/** The whole output folder, or else each identity's own: no file of the user's may vanish from Git's sight. */
function foldersToIgnore(top: string, exposed: readonly AccessIdentity[]): string[] {
  if (exposed.length === 0) return [];
  const folders = exposed.map(({ folder }) => join(top, folder));
  const isCredential = (name: string): boolean =>
    USER_FILES.includes(/^(?:users|sa)\/[^/]+\/(.*)$/s.exec(name)?.[1] ?? "");
  // A link among them would lead out from under one `.gitignore`.
  const isWhole = folders.every((folder) => isInside(realLocation(top), realLocation(folder)));
  if (isWhole && holdsOnly(top, isCredential)) return [top];
  const shared = folders.find((folder) => !holdsOnly(folder, (name) => USER_FILES.includes(name)));
  if (shared)
    throw new Error(
      `Git would commit credentials in ${shared}, which holds other files too; add it to .gitignore, or choose another folder with --out`,
    );
  return folders;
}
