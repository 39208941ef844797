// Edits to how credentials are issued.
import { accessModelsOf, type KubeconfigSettings } from "../../../apis/rbac/access-model.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { both, type Blame, type Both } from "../../../model/diff/sides.ts";
import type { Fleet } from "../../../model/fleet.ts";

const SETTING_NAMES: Readonly<Record<keyof KubeconfigSettings, string>> = {
  server: "the server",
  clusterName: "the cluster's name",
  certificateAuthorityData: "the certificate authority",
  configPath: "the administrator's kubeconfig",
  configContext: "the administrator's context",
  insecure: "whether the server is verified",
  outputPath: "the output folder",
};

/** These decide which cluster signs a credential, and where its owner will send it. */
export function issuingEdits(fleets: Both<Fleet>, blame: Blame): RawChange[] {
  const settings = both((side) => issuingSettings(fleets[side]));
  return [...settings.head].flatMap(([file, now]): RawChange[] => {
    const before = settings.base.get(file) ?? now;
    const edited = (Object.keys(SETTING_NAMES) as (keyof KubeconfigSettings)[]).filter(
      (key) => before[key] !== now[key],
    );
    if (edited.length === 0) return [];
    return [
      {
        area: "object",
        effect: "changed",
        severity: "medium",
        subject: file,
        message: `${file} changes how kubeconfigs are issued: ${edited.map((key) => SETTING_NAMES[key]).join(", ")}`,
        at: blame.firstEdit(file, /k8s_|output_files_path|raw|encoded/),
      },
    ];
  });
}

/** By file, for those that declare anyone to issue a kubeconfig to. */
function issuingSettings({ roots }: Fleet): Map<string, KubeconfigSettings> {
  return new Map(
    accessModelsOf(roots).flatMap(({ users, serviceAccounts, kubeconfig }) => {
      const holder = users[0] ?? serviceAccounts[0];
      return holder ? [[holder.origin([]).file, kubeconfig]] : [];
    }),
  );
}
