// Rules as the API and gcloud list them.
import { API_KIND, fromApi } from "../../apis/compute-firewall/api.ts";
import { COMPUTE_GROUP } from "../../apis/compute-firewall/names.ts";
import { policyGap } from "../../apis/compute-firewall/policies.ts";
import { digestOfValue } from "../../core/digest.ts";
import { kindsIn } from "../../core/extent.ts";
import { errorAt, type Finding } from "../../core/finding.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { childOf, isList, isMap, listAt, stringAt, type Value } from "../../core/value.ts";
import { gapAt, type Gap } from "../../model/gap.ts";
import { combine, rendered, type Rendered } from "../../model/rendered.ts";

/** The rules in a text's documents, in the shape of ComputeFirewalls; undefined if it is no listing. */
export function readListing(documents: readonly Sourced<Value>[]): Rendered | undefined {
  const entries = documents.map(entriesOf);
  const isListing = (document: Sourced<Value>, index: number): boolean =>
    childOf(document.object, "kind") === `${API_KIND}List` ||
    childOf(document.object, "firewallPolicys") !== undefined ||
    (entries[index] ?? []).some((entry) => isRule(entry) || isPolicy(entry));
  if (documents.length === 0 || !documents.every(isListing)) return undefined;
  return combine([...entries.flat().map(readEntry), rendered({ gaps: documents.flatMap(gapsIn) })]);
}

function readEntry(entry: Sourced<Value>): Rendered {
  if (isRule(entry)) return rendered({ objects: [fromApi(entry)] });
  if (!isPolicy(entry)) return rendered({ findings: [stray(entry)] });
  const name = stringAt(entry.object, "shortName") ?? stringAt(entry.object, "name") ?? "this item";
  return rendered({ gaps: [policyGap(name, entry.origin([]), digestOfValue(entry.object))] });
}

/** A firewall policy, or one of its rules. */
function isPolicy({ object }: Sourced<Value>): boolean {
  return [`${API_KIND}Policy`, `${API_KIND}PolicyRule`].includes(stringAt(object, "kind") ?? "");
}

/** One rule, gcloud's array, `firewalls.list`, or `networks.getEffectiveFirewalls`. */
function entriesOf(document: Sourced<Value>): Sourced<Value>[] {
  const { object, origin } = document;
  if (isRule(document) || isPolicy(document)) return [document];
  const path = isList(object) ? [] : [childOf(object, "firewalls") ? "firewalls" : "items"];
  return listAt(object, ...path).map((item, i) => ({ object: item, origin: within(origin, ...path, i) }));
}

function isRule(entry: Sourced<Value>): entry is Sourced {
  const { object } = entry;
  if (!isMap(object)) return false;
  // gcloud leaves `kind` out when it is asked for certain fields.
  const hasServices = childOf(listAt(object, object.denied ? "denied" : "allowed")[0], "IPProtocol");
  return object.kind === API_KIND || (object.kind === undefined && hasServices !== undefined);
}

function stray({ origin }: Sourced<Value>): Finding {
  const hint = "list the rules again, with `gcloud compute firewall-rules list --format=json`";
  return errorAt(origin([]), {
    rule: "firewall/wrong-type",
    message: "this item is not a firewall rule",
    hint,
  });
}

const RULES = kindsIn(COMPUTE_GROUP, ["ComputeFirewall"]);

function gapsIn({ object, origin }: Sourced<Value>): Gap[] {
  const gap = (field: string, message: string, hint: string): Gap[] => {
    const value = childOf(object, field);
    const isSet = isList(value) ? value.length > 0 : Boolean(value);
    return isSet
      ? [
          gapAt(
            origin([field]),
            { rule: "firewall/not-analysed", message, hint },
            { cause: "unsupported", mayHide: RULES, basis: digestOfValue(value ?? null) },
          ),
        ]
      : [];
  };
  return [
    ...gap(
      "firewallPolicys",
      "firewall policies apply to this network, and may overrule its rules; they are not analysed",
      "review the policies by hand, or with Google's Connectivity Tests",
    ),
    ...gap(
      "nextPageToken",
      "this is one page of a longer listing, so rules may be missing",
      "list them all with `gcloud compute firewall-rules list --format=json`",
    ),
  ];
}
