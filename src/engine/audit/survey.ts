// Evaluates the policies on each cluster. `audit` keeps the verdicts, and `snapshot` what was read for them.
import { setImmediate } from "node:timers/promises";
import {
  givenClusters,
  type ClustersRequest,
  type GivenCluster,
} from "../../adapters/cluster-readers/clusters.ts";
import { untilAnswered, type Reader } from "../../adapters/cluster-readers/reader.ts";
import type { Environment } from "../../adapters/programs.ts";
import { tidyFindings, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import { findingOfGap } from "../../model/gap.ts";
import { isNeeded } from "../../model/row.ts";
import { loadFleet, type FleetRequest } from "../load.ts";
import { policyGaps } from "./gaps.ts";
import { clusterJudge, type AuditSources, type JudgedPolicy } from "./judge.ts";
import pMap from "p-map";

export interface SurveyRequest extends FleetRequest, ClustersRequest {
  /** `NAME` or `NAMESPACE/NAME`. None means all. */
  readonly policies?: readonly string[];
  /** The given cluster that answers the lookups of hub templates. */
  readonly hub?: string;
}

export interface Survey extends AuditSources {
  /** What may hide policies. */
  readonly gaps: readonly Finding[];
  readonly env: Environment;
  readonly clusters: readonly GivenCluster[];
  readonly hub: GivenCluster | undefined;
}

/** Called as each cluster is finished. */
export type Progress = () => void;

interface Steps<R extends Reader, T> {
  open(cluster: GivenCluster): Promise<R>;
  finish(cluster: GivenCluster, reader: R, verdicts: readonly JudgedPolicy[]): T | Promise<T>;
}

const CLUSTERS_AT_ONCE = 8;

/** Reads the sources and finds the clusters, without contacting any. */
export async function prepareSurvey(request: SurveyRequest): Promise<Survey> {
  const fleet = await loadFleet(request);
  const routing = await fleet.features.deliverers
    .find((row) => "policyRouting" in row)
    ?.policyRouting?.(fleet);
  if (!routing) throw new Error("no deliverer routes policies");
  const all = fleet.roots
    .flatMap(({ objects }) => objects)
    .filter((source) => fleet.features.evaluators.some((row) => isNeeded(row, [source])));
  const hidden = policyGaps(fleet);
  const routed = new Set(routing.policies.map(({ object }) => object));
  const given = givenClusters(request, fleet.inventory);
  const chosen =
    request.clusters === undefined ? undefined : new Set(fleet.clusters?.map(({ name }) => name));
  const hub = given.find(({ name }) => name === request.hub);
  const clusters = given.filter(({ name }) => chosen?.has(name) ?? true);
  if (clusters.length === 0) {
    const [mistake] = fleet.findings.filter(({ severity }) => severity === "error");
    const why = mistake
      ? `${mistake.message} (${mistake.file}:${mistake.line})`
      : "name one with --context or --snapshot, or list them in fleetward.yaml";
    throw new Error(
      given.length > 0
        ? "--clusters chooses none of the given clusters"
        : `there is no cluster to read: ${why}`,
    );
  }
  if (request.hub !== undefined && !hub)
    throw new Error(
      `the hub ${request.hub} is not among the given clusters; ${didYouMean(
        request.hub,
        given.map(({ name }) => name),
        "add its --context or --snapshot",
      )}`,
    );
  return {
    fleet,
    routing,
    bare: all.filter(({ object }) => !routed.has(object)),
    hidden,
    gaps: tidyFindings([...hidden, ...routing.gaps]).map(findingOfGap),
    policies: named(all, request.policies ?? []),
    clusters,
    hub,
    env: request.env,
    time: new Date(),
  };
}

function named(policies: readonly Sourced[], names: readonly string[]): readonly Sourced[] {
  const namesOf = ({ object }: Sourced): string[] => {
    const { namespace, name } = identityOf(object);
    return namespace ? [name, `${namespace}/${name}`] : [name];
  };
  const known = policies.flatMap(namesOf);
  const stranger = names.find((name) => !known.includes(name));
  if (stranger !== undefined)
    throw new Error(
      `the sources hold no policy named ${stranger}; ${didYouMean(stranger, known, "check the name and the paths")}`,
    );
  return names.length === 0
    ? policies
    : policies.filter((policy) => namesOf(policy).some((name) => names.includes(name)));
}

/** Holds only a few clusters open at once. The hub stays open, and is finished last. */
export async function surveyFleet<R extends Reader, T>(
  survey: Survey,
  steps: Steps<R, T>,
  progress?: Progress,
): Promise<T[]> {
  const judge = await clusterJudge(survey);
  const hub = survey.hub && (await steps.open(survey.hub));
  const results = new Map<GivenCluster, T>();
  async function visit(cluster: GivenCluster): Promise<void> {
    const reader = hub && cluster === survey.hub ? hub : await steps.open(cluster);
    try {
      const verdicts = await untilAnswered(hub ? [reader, hub] : [reader], () =>
        judge(cluster.name, reader, hub),
      );
      results.set(cluster, await steps.finish(cluster, reader, verdicts));
    } finally {
      if (reader !== hub) reader.live?.close();
    }
    progress?.();
    // Reading snapshots never waits, and progress is drawn by a timer.
    await setImmediate();
  }
  try {
    await pMap(
      survey.clusters.filter((cluster) => cluster !== survey.hub),
      visit,
      { concurrency: CLUSTERS_AT_ONCE },
    );
    if (survey.hub && survey.clusters.includes(survey.hub)) await visit(survey.hub);
  } finally {
    hub?.live?.close();
  }
  return survey.clusters.map((cluster) => results.get(cluster) as T);
}
