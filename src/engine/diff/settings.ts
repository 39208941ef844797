// Edits to what is sent to no cluster, and so lies in no place: cloud rules, and how credentials are issued.
import { groupBy } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { sameValue, stringAt } from "../../core/value.ts";
import type { KubeconfigSettings } from "../../apis/rbac/access-model.ts";
import type { Fleet } from "../../model/fleet.ts";
import { FIREWALL } from "./accounted.ts";
import { linesOf, on, type Blame } from "./blame.ts";
import type { Draft } from "./draft.ts";
import { changedFields, sitesOfFields, subjectOf } from "./fields.ts";
import { both, type Both } from "./sides.ts";

/** What the traffic area leaves untold of a rule from Terraform or a listing, such as its logging. */
export function cloudRuleEdits(fleets: Both<Fleet>, blame: Blame): Draft[] {
  const rules = both((side) => cloudRules(fleets[side]));
  return [...rules.head].flatMap(([key, same]) =>
    same.flatMap(({ root, source }, index): Draft[] => {
      const base = rules.base.get(key)?.[index]?.source;
      if (!base || sameValue(base.object, source.object)) return [];
      const versions = { base, head: source };
      const fields = changedFields(versions).filter(({ path }) => !FIREWALL.coversField(path));
      if (fields.length === 0) return [];
      const { side, sites } = sitesOfFields(versions, fields);
      const suspects = sites.map((site) => linesOf(side, site.source, site.path));
      return [
        {
          area: "object",
          effect: "changed",
          severity: "low",
          subject: subjectOf(source.object),
          message: `Firewall rule ${identityOf(source.object).name} changes`,
          at: blame.cause(suspects, root, on("head", source.origin([]))),
          fields,
          label: root,
        },
      ];
    }),
  );
}

function cloudRules({ roots }: Fleet): Map<string, { root: string; source: Sourced }[]> {
  const rules = roots.flatMap(({ path, cloud }) =>
    (cloud?.objects ?? []).map((source) => ({ root: path, source })),
  );
  return groupBy(rules, ({ root, source: { object } }) =>
    [root, stringAt(object, "spec", "networkRef", "external"), subjectOf(object)].join("\n"),
  );
}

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
export function issuingEdits(fleets: Both<Fleet>, blame: Blame): Draft[] {
  const settings = both((side) => issuingSettings(fleets[side]));
  return [...settings.head].flatMap(([file, now]): Draft[] => {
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
function issuingSettings({ accessModels }: Fleet): Map<string, KubeconfigSettings> {
  return new Map(
    accessModels.flatMap(({ users, serviceAccounts, kubeconfig }) => {
      const holder = users[0] ?? serviceAccounts[0];
      return holder ? [[holder.origin([]).file, kubeconfig]] : [];
    }),
  );
}
