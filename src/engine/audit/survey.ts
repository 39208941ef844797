// Evaluates the policies on each cluster. `audit` keeps the verdicts, and `snapshot` what was read for them.
import { createHash, randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import pMap from "p-map";
import { identityOf } from "../../core/identity.ts";
import { didYouMean } from "../../core/suggest.ts";
import { policyJudge, type Arrival } from "../../compliance/policy/policies.ts";
import type { Verdict } from "../../model/verdict.ts";
import { qualifiedName } from "../../apis/ocm/kinds.ts";
import type { HubObject } from "../../apis/ocm/placement/model.ts";
import { loadTemplates } from "../../apis/ocm/templates/engine.ts";
import { loadFleet, type FleetRequest } from "../load.ts";
import type { Fleet } from "../../model/fleet.ts";
import { withNameLabel } from "../../delivery/ocm/by-cluster.ts";
import { givenClusters, type ClustersRequest, type GivenCluster } from "../../cluster/snapshot/clusters.ts";
import { untilAnswered, type Reader } from "../../cluster/snapshot/reader.ts";
import { hubOf } from "./hub.ts";
import { planAudit, type Plan } from "./plan.ts";

export interface SurveyRequest extends FleetRequest, ClustersRequest {
  /** `NAME` or `NAMESPACE/NAME`. None means all. */
  readonly policies?: readonly string[];
  /** The given cluster that answers the lookups of hub templates. */
  readonly hub?: string;
}

export interface Survey {
  readonly fleet: Fleet;
  readonly plan: Plan;
  /** Those that were asked about. Others are evaluated only where these depend on them. */
  readonly policies: readonly HubObject[];
  readonly clusters: readonly GivenCluster[];
  readonly hub: GivenCluster | undefined;
  readonly time: Date;
}

/** Called as each cluster is finished. */
export type Progress = () => void;

export type Verdicts = readonly (readonly [Arrival, Verdict])[];

interface Steps<R extends Reader, T> {
  open(cluster: GivenCluster): Promise<R>;
  finish(cluster: GivenCluster, reader: R, verdicts: Verdicts): T | Promise<T>;
}

const CLUSTERS_AT_ONCE = 8;

/** Reads the sources and finds the clusters, without contacting any. */
export async function prepareSurvey(request: SurveyRequest): Promise<Survey> {
  const fleet = await loadFleet(request);
  const plan = planAudit(fleet);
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
    plan,
    policies: named(plan.policies, request.policies ?? []),
    clusters,
    hub,
    time: new Date(),
  };
}

function named(policies: readonly HubObject[], names: readonly string[]): readonly HubObject[] {
  const namesOf = ({ object }: HubObject): string[] => [identityOf(object).name, qualifiedName(object)];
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
  const judge = await judgeOf(survey);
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

async function judgeOf({
  fleet,
  plan,
  policies,
  time,
}: Survey): Promise<(name: string, view: Reader, hub: Reader | undefined) => Verdicts> {
  const seed = randomBytes(32);
  let drawn = 0;
  // Each round must render what the last did, or a random value would be sent for a dry run for ever.
  const draw = (outputLength: number): Uint8Array =>
    createHash("shake256", { outputLength }).update(seed).update(String(drawn++)).digest();
  const outside = { now: () => time.getTime(), randomBytes: draw, encryptionKey: randomBytes(32) };
  const templates = await loadTemplates(
    outside,
    plan.policies.map(({ object }) => object),
  );
  const wanted = new Set(policies.map(({ object }) => object));
  const listed = new Map(fleet.inventory?.map((cluster) => [cluster.name, withNameLabel(cluster)]));
  const fromSources = hubOf(fleet);
  return (name, view, hub) => {
    drawn = 0;
    const arrivals = plan.arrivalsAt(name);
    const judge = policyJudge({
      cluster: { name, labels: listed.get(name)?.labels },
      hub: (policy) => hub?.lookup ?? fromSources(policy, listed.get(name) ?? { name, labels: {} }),
      declared: plan.declared,
      view,
      templates,
      arrivals,
    });
    return arrivals
      .filter(({ policy }) => wanted.has(policy.object))
      .map((arrival) => [arrival, judge(arrival)]);
  };
}
