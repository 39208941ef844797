import { Counter } from "prom-client";
import type { GcpCredentials } from "../../../adapters/gcp/credentials.ts";
import { FirewallApi } from "../../../adapters/gcp/firewalls.ts";
import { hasStatus } from "../../../adapters/kube/errors.ts";
import { referentsOf, type ReferentKind } from "../../../apis/compute-firewall/manage/desired.ts";
import type { ProjectAccess } from "../../../apis/compute-firewall/manage/target.ts";
import { COMPUTE_GROUP, IAM_GROUP } from "../../../apis/compute-firewall/names.ts";
import { identityOf, isDeleted, qualifiedNameOf } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import type { Informer } from "../../informer.ts";
import type { PassOutcome } from "../../queue.ts";
import { RuleClaims } from "./claims.ts";
import { InstalledCrd } from "./definition.ts";
import { DriftCheck } from "./drift.ts";
import { Pauses } from "./pauses.ts";
import { enlist, later, setReady } from "./record.ts";
import { remove } from "./remove.ts";
import { Rivals } from "./rivals.ts";
import { namespaceObjectOf, planFor, type FirewallServices } from "./services.ts";
import { sync } from "./sync.ts";

interface Setup {
  readonly origin: string;
  readonly credentials: GcpCredentials;
  readonly mayManage: ProjectAccess;
}

const WORKERS = 20;

export function startFirewall(context: LeaderContext, setup: Setup): void {
  const queue = context.queue("firewalls", {
    workers: WORKERS,
    reconcile: (key) => reconcile(services, drift, key).catch(unlessRaced),
  });
  const wake = (isAffected: (object: ValueMap) => boolean): void => {
    for (const object of services.firewalls.values().filter(isAffected)) queue.add(qualifiedNameOf(object));
  };
  const watchReferent = (kind: ReferentKind, group: string, plural: string): Informer =>
    context.watch({
      apiVersion: `${group}/v1beta1`,
      plural,
      isOptional: true,
      onChange: ({ key }) => wake((object) => referentsOf(object).includes(`${kind}/${key}`)),
    });
  const services: FirewallServices = {
    context,
    api: connectCompute(context, setup),
    mayManage: setup.mayManage,
    claims: new RuleClaims(),
    definition: new InstalledCrd(context, () => wake(() => true)),
    rivals: new Rivals(context, () => wake(() => true)),
    pauses: new Pauses(context, () => wake(() => true)),
    verified: new Map(),
    firewalls: context.watch({
      apiVersion: `${COMPUTE_GROUP}/v1beta1`,
      plural: "computefirewalls",
      ignoresStatus: true,
      onChange: ({ key, now }) => services.claims.update(key, now).forEach((each) => queue.add(each)),
    }),
    namespaces: context.watch({
      apiVersion: "v1",
      plural: "namespaces",
      metadataOnly: true,
      onChange: ({ key }) => wake((object) => identityOf(object).namespace === key),
    }),
    referents: {
      ComputeNetwork: watchReferent("ComputeNetwork", COMPUTE_GROUP, "computenetworks"),
      IAMServiceAccount: watchReferent("IAMServiceAccount", IAM_GROUP, "iamserviceaccounts"),
    },
  };
  const drift = new DriftCheck(services, (key) => {
    services.verified.set(key, null);
    queue.add(key);
  });
  context.readiness(() => reasonToStandStill(services));
}

function reasonToStandStill({ definition, rivals }: FirewallServices): string | undefined {
  return definition.problem ?? rivals.problem;
}

function connectCompute(context: LeaderContext, { origin, credentials }: Setup): FirewallApi {
  const calls = new Counter({
    name: "fleetward_compute_calls_total",
    help: "Requests sent to the Compute API.",
    labelNames: ["method"],
    registers: [context.metrics],
  });
  const beforeCall = (method: string): void => {
    context.assertLeading();
    calls.inc({ method });
  };
  return new FirewallApi({ origin, credentials, signal: context.signal, beforeCall });
}

async function reconcile(services: FirewallServices, drift: DriftCheck, key: string): Promise<PassOutcome> {
  const object = services.firewalls.get(key);
  if (!object) {
    services.verified.delete(key);
    return { result: "done" };
  }
  if (reasonToStandStill(services)) return { result: "stalled" };
  if (isDeleted(object)) return remove(services, object);
  // Until its Namespace is in the cache, the project would be guessed from the name. Its arrival wakes the object.
  if (!namespaceObjectOf(services, object)) return { result: "stalled" };
  const plan = planFor(services, object);
  if ("reason" in plan) {
    await setReady(services, object, plan);
    // A rival may give up its claim by a change of status alone, which wakes nobody.
    return plan.reason === "ManagementConflict" ? later(object) : { result: "stalled" };
  }
  // The edit comes back through the watch, and starts the next pass.
  if (await enlist(services, object, plan.target.project)) return { result: "done" };
  const outcome = await sync(services, object, plan);
  if (outcome.result === "done") drift.cover(object, plan.target.project);
  return outcome;
}

/** The object changed or went during the pass, which is no fault. */
function unlessRaced(error: unknown): PassOutcome {
  if (hasStatus(error, 404, 409)) return { result: "retry" };
  throw error;
}
