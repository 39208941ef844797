import pMap from "p-map";
import { connect } from "../../adapters/kube/client.ts";
import type { ConnectionRequest } from "../../adapters/kube/connection.ts";
import { KubeError } from "../../adapters/kube/errors.ts";
import type { ClientOptions } from "../../adapters/kube/transport.ts";
import type { ClusterResult } from "../../model/results/apply.ts";
import { carryOut } from "./carry-out.ts";
import type { ApplyOptions, Target } from "./model.ts";
import { planCluster, type Plan } from "./plan.ts";
import { resultOf } from "./results.ts";
import { Session } from "./session.ts";

const CLUSTERS_AT_ONCE = 8;

/** A change that has been worked out, and not made. */
interface Preview {
  readonly clusters: readonly ClusterResult[];
  /** Makes the change on every cluster that could be read. */
  carryOut(): Promise<ClusterResult[]>;
  close(): void;
}

interface Previewed {
  readonly result: ClusterResult;
  readonly session?: Session;
  readonly plan?: Plan;
}

/** Compares each cluster with what it is sent. One that cannot be reached does not stop the others. */
export async function previewApply(
  targets: readonly Target[],
  access: ConnectionRequest & ClientOptions,
  options: ApplyOptions,
): Promise<Preview> {
  const limit = { concurrency: CLUSTERS_AT_ONCE };
  const previewed = await pMap(targets, (target) => previewCluster(target, access, options), limit);
  return {
    clusters: previewed.map(({ result }) => result),
    carryOut: () => pMap(previewed, finish, limit),
    close: () => previewed.forEach(({ session }) => session?.client.close()),
  };
}

async function previewCluster(
  { name, context, objects }: Target,
  access: ConnectionRequest & ClientOptions,
  options: ApplyOptions,
): Promise<Previewed> {
  let result: ClusterResult = {
    name: name ?? "current context",
    context: context ?? "",
    server: "",
    objects: [],
  };
  let session: Session | undefined;
  if (objects.length === 0 && !options.prune) return { result };
  try {
    session = new Session(connect({ ...access, context }), options);
    const { context: used, server } = session.client.connection;
    result = { ...result, name: name ?? used, context: used, server };
    const plan = await planCluster(session, objects);
    return {
      result: { ...result, objects: [...plan.steps, ...plan.leftovers].map(resultOf) },
      session,
      plan,
    };
  } catch (error) {
    session?.client.close();
    if (!(error instanceof KubeError)) throw error;
    return { result: { ...result, error: error.message } };
  }
}

async function finish({ result, session, plan }: Previewed): Promise<ClusterResult> {
  if (!session || !plan) return result;
  const steps = await carryOut(session, plan);
  return { ...result, objects: steps.map(resultOf), error: session.lost };
}
