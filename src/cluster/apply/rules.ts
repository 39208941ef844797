import type { RuleInfo } from "../../model/rule.ts";

/** Why `apply` can fail on an object. */
export const APPLY_RULES: readonly RuleInfo[] = [
  {
    id: "apply/conflict",
    severity: "error",
    title: "Another manager holds a field",
    explanation: "Applying would take the field from a controller or a person who set it to something else.",
    fix: "Drop the field from the sources, or pass `--force-conflicts`.",
  },
  {
    id: "apply/immutable-field",
    severity: "error",
    title: "A changed field cannot be updated",
    explanation: "Some fields, such as a binding's `roleRef`, are fixed when the object is created.",
    fix: "Pass `--replace` to delete the object and create it again. If that would lose data, a kept object or the run's own access, give the new object another name.",
  },
  {
    id: "apply/several-clusters",
    severity: "error",
    title: "One source sends its objects to several clusters",
    explanation:
      "Its resources use providers that connect differently, and a run would send all to one cluster.",
    fix: "Put each cluster's resources in a file or folder of their own, and apply each to its cluster.",
  },
  {
    id: "apply/unknown-kind",
    severity: "error",
    title: "The cluster does not serve a kind",
    explanation: "Neither the cluster nor a CRD in the sources defines it.",
    fix: "Correct `apiVersion` or `kind`, or add the CRD to the sources.",
  },
  {
    id: "apply/other-inventory",
    severity: "error",
    title: "An object belongs to another inventory",
    explanation: "Two inventories that claim one object could prune it from under each other.",
    fix: "Keep the object in the sources of one inventory.",
  },
  {
    id: "apply/being-deleted",
    severity: "error",
    title: "An object is being deleted",
    explanation: "It waits for its finalizers, and anything written to it would be lost.",
    fix: "Run again when it is gone.",
  },
  {
    id: "apply/refused",
    severity: "error",
    title: "The server refused an object, or did not answer",
    explanation: "The message is the server's own, with secret values masked.",
    fix: "Correct what it names, and run again.",
  },
  {
    id: "apply/not-tried",
    severity: "error",
    title: "An object was not sent",
    explanation:
      "Its cluster was given up first: a credential, the inventory or its lock failed, or several requests in a row got no answer.",
    fix: "Correct the first failure, and run again.",
  },
];
