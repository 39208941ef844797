import { at, configMap, documents, object, withFiles } from "../support/rule-examples.ts";

const CLUSTERS = "clusters: {east: {env: prod}}\n";
const config = (text) => ({ files: { "fleetward.yaml": `${text}\n`, "app/all.yaml": configMap() } });
const cluster = (name) => object("cluster.open-cluster-management.io/v1", "ManagedCluster", name);
const exported = (text) =>
  withFiles({ "clusters.yaml": text }, config("version: 1\nclusters: clusters.yaml"));

export const EXAMPLES = {
  "config/duplicate-cluster": exported(documents(cluster("east"), cluster("«east→west»"))),
  "config/newer-version": config(`${CLUSTERS}version: «2→1»`),
  "config/no-cluster-selected": config(`${CLUSTERS}sources: [{path: app, to: {env: «live→prod»}}]`),
  "config/no-clusters": at("clusters:", exported(`«${configMap()}→${cluster("east")}»`), "fleetward.yaml"),
  "config/several-documents": at("sources", config(`${CLUSTERS}«---\n→»sources: [{path: app}]`)),
  "config/several-fleets": {
    files: {
      "a/fleetward.yaml": CLUSTERS,
      "a/all.yaml": configMap("web/a"),
      "b/fleetward.yaml": CLUSTERS,
      "b/all.yaml": configMap("web/b"),
    },
    command: "check a «b→»",
    file: "b/fleetward.yaml",
  },
  "config/unknown-cluster": config(`${CLUSTERS}sources: [{path: app, to: [«west→east»]}]`),
  "config/unknown-field": config(`${CLUSTERS}«source→sources»: [{path: app}]`),
  "config/wrong-type": config(`${CLUSTERS}sources: «{path: app}→[{path: app}]»`),
  "config/wrong-value": config("version: 1\nclusters: {east: {env: «in prod→prod»}}"),
};
