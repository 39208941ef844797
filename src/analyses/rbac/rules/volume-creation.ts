import { anyOf, clusterWide } from "../../../apis/rbac/powers.ts";
import { probe } from "../../../apis/rbac/probe.ts";
import { riskRule } from "./risk.ts";

export const volumeCreation = riskRule({
  id: "rbac/volume-creation",
  severity: "warning",
  title: "A subject can create PersistentVolumes",
  explanation:
    "A volume can name a host path. With a claim and a pod that opens the node's files, whatever Pod " +
    "Security allows.",
  fix: "leave volumes to a provisioner, and grant claims",
  cis: ["Kubernetes 5.1.9"],
  nist: ["AC-6"],
  ability: "create PersistentVolumes, and so host paths,",
  power: clusterWide(anyOf(probe(["create"], "", "persistentvolumes"))),
});
