import { cloudOf } from "../../../apis/compute-firewall/cloud.ts";
import { groupBy } from "../../../core/groups.ts";
import { identityOf, objectId } from "../../../core/identity.ts";
import type { Sourced } from "../../../core/origin.ts";
import { sameValue, stringAt } from "../../../core/value.ts";
import { changedFields, sitesOfFields } from "../../../model/diff/fields.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { both, linesOf, on, type Blame, type Both } from "../../../model/diff/sides.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { TRAFFIC_FIELDS } from "./explained.ts";

/** What the traffic area leaves untold of a rule from Terraform or a listing, such as its logging. */
export function cloudRuleEdits(fleets: Both<Fleet>, blame: Blame): RawChange[] {
  const rules = both((side) => cloudRules(fleets[side]));
  return [...rules.head].flatMap(([key, same]) =>
    same.flatMap(({ root, source }, index): RawChange[] => {
      const base = rules.base.get(key)?.[index]?.source;
      if (!base || sameValue(base.object, source.object)) return [];
      const versions = { base, head: source };
      const fields = changedFields(versions).filter(({ path }) => !TRAFFIC_FIELDS.coversField(path));
      if (fields.length === 0) return [];
      const { side, sites } = sitesOfFields(versions, fields);
      const suspects = sites.map((site) => linesOf(side, site.source, site.path));
      return [
        {
          area: "object",
          effect: "changed",
          severity: "low",
          subject: objectId(identityOf(source.object)),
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
  const rules = roots.flatMap((root) =>
    (cloudOf(root)?.objects ?? []).map((source) => ({ root: root.path, source })),
  );
  return groupBy(rules, ({ root, source: { object } }) =>
    [root, stringAt(object, "spec", "networkRef", "external"), objectId(identityOf(object))].join("\n"),
  );
}
