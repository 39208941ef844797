import { isComputeFirewall, resourceName } from "../../../apis/compute-firewall/names.ts";
import type { ReadRule } from "../../../apis/compute-firewall/read-rule.ts";
import type { Flaw, FlawKind } from "../../../apis/compute-firewall/spec-fields.ts";
import { extentOf } from "../../../core/extent.ts";
import { stringAt, valueAt } from "../../../core/value.ts";
import { isFragment, isTemplated, type Placed } from "../../../model/placed.ts";
import type { Rule, RuleInfo } from "../../../model/rule.ts";

const INFO: Readonly<Record<FlawKind, Omit<RuleInfo, "id">>> = {
  "wrong-type": {
    severity: "error",
    title: "A listed firewall rule has a value of the wrong type",
    explanation:
      "The listing is not as the API or gcloud prints it, so the rule is left out of the analysis.",
    fix: "List the rules again, with `gcloud compute firewall-rules list --format=json`.",
  },
  "invalid-name": {
    severity: "error",
    title: "Google Cloud refuses a firewall rule's name",
    explanation:
      "Kubernetes allows dots, a leading digit and 253 characters. Compute Engine allows none of these.",
    fix: "Rename the object, or give the rule's name in `spec.resourceID`.",
  },
  "invalid-annotation": {
    severity: "error",
    title: "A ComputeFirewall has a misspelt annotation",
    explanation:
      "One of Config Connector's annotations has a value that it does not take, or a key is nearly `deletion-policy`, `actuation-mode` or `project-id`. The controller leaves the rule as it is until that is corrected.",
    fix: "Correct the annotation that the message names.",
  },
  "invalid-rule": {
    severity: "error",
    title: "A firewall rule has settings that Google Cloud refuses",
    explanation:
      "A rule needs exactly one of `allow` and `deny`, a direction of `INGRESS` or `EGRESS`, a priority within 0-65535, logging settings that agree, and a network in its own project.",
    fix: "Correct the field that the message names.",
  },
  "invalid-range": {
    severity: "error",
    title: "A firewall rule has an address range that is not valid",
    explanation:
      "Each range is an IPv4 or IPv6 address with an optional prefix length, and one rule holds one family. Leading zeros and zones are refused.",
    fix: "Write ranges as `10.0.0.0/8` or `2001:db8::/32`.",
  },
  "invalid-service": {
    severity: "error",
    title: "A firewall rule has a protocol or port that is not valid",
    explanation:
      "A protocol is tcp, udp, icmp, esp, ah, sctp, ipip, all, or a number from 1 to 255. Only tcp, udp and sctp have ports. `icmp` is IPv4 only.",
    fix: 'Write ports as `"22"` or `"8000-8080"`, and ICMPv6 as `"58"`.',
  },
  "invalid-selector": {
    severity: "error",
    title: "A firewall rule selects instances in a way that Google Cloud refuses",
    explanation:
      "Tags and service accounts never share a rule, an egress rule's sources are ranges only, tags are lower-case names, and accounts are email addresses.",
    fix: "Use tags or accounts throughout the rule.",
  },
  "too-many": {
    severity: "error",
    title: "A list in a firewall rule is too long",
    explanation:
      "A rule takes 5,000 ranges and 10 service accounts at each end, 30 source tags and 70 target tags.",
    fix: "Split the rule.",
  },
  "empty-source": {
    severity: "error",
    title: "An ingress rule's only list of sources is empty",
    explanation:
      "An empty list reads as nobody, but Google Cloud takes it as no list, and opens the rule to every address. The controller refuses such a rule.",
    fix: "Name the sources, or disable the rule.",
  },
  "no-source": {
    severity: "error",
    title: "An ingress rule has no source",
    explanation:
      "Google Cloud gives it every address as its source, and it is analysed so. The controller neither creates such an allow rule nor opens one that exists. For a deny rule it is a warning.",
    fix: "Name the sources, or write `0.0.0.0/0` if everyone is meant.",
  },
  "host-bits": {
    severity: "warning",
    title: "An address range has bits set beyond its prefix",
    explanation:
      "`10.0.0.0/0` looks like a private range, and is every address. The analysis drops the extra bits.",
    fix: "Correct the prefix length, or the address.",
  },
  "last-priority": {
    severity: "warning",
    title: "An ingress allow rule has priority 65535",
    explanation:
      "Google's API reference gives the implied deny that priority too, and a deny wins a tie; its guide applies the implied rule last. The analysis follows the guide.",
    fix: "Use 65534 or lower.",
  },
};

const isPlaced = (source: ReadRule["source"]): source is Placed => "intent" in source;

/** Whether a flaw is only seen because a template or the live object supplies the field. */
function isUndecided({ source }: ReadRule, { kind, path }: Flaw): boolean {
  if (!isPlaced(source)) return false;
  if (isTemplated(source, stringAt(source.object, ...path) ?? "")) return true;
  const isAbsence = path.length === 1 || valueAt(source.object, ...path) === undefined;
  // A fragment that would be a whole rule but for its source is created as it stands.
  const isWhole =
    kind === "no-source" && source.intent === "applied" && valueAt(source.object, "spec", "networkRef");
  return isAbsence && isFragment(source) && !isWhole;
}

function isReported(read: ReadRule, flaw: Flaw): boolean {
  const { object } = read.source;
  // The schema check reports these for Kubernetes objects, and Terraform's own types do for resources.
  if (flaw.kind === "wrong-type" && isComputeFirewall(object)) return false;
  return !(flaw.kind === "invalid-name" && resourceName(object).startsWith("<")) && !isUndecided(read, flaw);
}

export function isRefusal(read: ReadRule, flaw: Flaw): boolean {
  return flaw.kind.startsWith("invalid-") && isReported(read, flaw);
}

export const FIELD_RULES = Object.entries(INFO).map(([kind, info]): Rule<readonly ReadRule[]> => ({
  id: `firewall/${kind}`,
  ...info,
  *check(rules) {
    for (const read of rules) {
      const severity = kind === "no-source" && read.rule?.allows === false ? "warning" : undefined;
      for (const flaw of read.flaws)
        if (flaw.kind === kind && isReported(read, flaw)) yield { source: read.source, severity, ...flaw };
    }
  },
}));

export const notAnalysed: Rule<readonly ReadRule[]> = {
  id: "firewall/not-analysed",
  severity: "warning",
  title: "Something that bears on a network's traffic is left out of the analysis",
  explanation:
    "A rule is a template or only part of an object, its network is not known, a listing is one page of several, or the sources hold a hierarchical or network firewall policy. Answers about that network are marked as uncertain.",
  fix: "Give fleetward the complete rules, such as a listing from gcloud.",
  *check(rules) {
    for (const read of rules) {
      const { source, flaws } = read;
      const fatal = flaws.filter(({ isFatal }) => isFatal);
      const [first] = fatal;
      if (!first || !isPlaced(source) || source.intent !== "applied") continue;
      if (!fatal.every((flaw) => isUndecided(read, flaw))) continue;
      const message = `what the rule ${resourceName(source.object)} matches is known only on the cluster`;
      yield {
        source,
        path: first.path,
        message,
        hint: "write the whole rule, without templates, to have it analysed",
        gap: {
          cause: isTemplated(source, stringAt(source.object, ...first.path) ?? "") ? "template" : "undecided",
          mayHide: fatal.map(({ path }) => extentOf(source.object, path)),
        },
      };
    }
  },
};
