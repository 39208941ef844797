import pMap from "p-map";
import { connect } from "../../adapters/kube/client.ts";
import type { ConnectionRequest } from "../../adapters/kube/connection.ts";
import { KubeError } from "../../adapters/kube/errors.ts";
import type { ClientOptions } from "../../adapters/kube/transport.ts";
import type { ClusterResult } from "../../model/results/apply.ts";
import { carryOut } from "./carry-out.ts";
import type { ApplyOptions, ApplyTarget } from "./model.ts";
import { planCluster, type ApplyPlan } from "./plan.ts";
import { resultOf } from "./results.ts";
import { ApplySession } from "./session.ts";

const LIMIT = { concurrency: 8 };

interface Previewed {
  readonly result: ClusterResult;
  readonly session?: ApplySession;
  readonly plan?: ApplyPlan;
}

/** One run over its clusters. It holds their inventories' locks from the preview until it is closed. */
export class ApplyRun {
  readonly #access: ConnectionRequest & ClientOptions;
  readonly #options: ApplyOptions;
  readonly #sessions: ApplySession[] = [];
  #previewed: readonly Previewed[] = [];
  #isClosed = false;

  constructor(access: ConnectionRequest & ClientOptions, options: ApplyOptions) {
    this.#access = access;
    this.#options = options;
  }

  /** Compares each cluster with what it is sent. One that cannot be reached does not stop the others. */
  async preview(targets: readonly ApplyTarget[]): Promise<ClusterResult[]> {
    this.#previewed = await pMap(targets, (target) => this.#previewCluster(target), LIMIT);
    return this.#previewed.map(({ result }) => result);
  }

  /** Makes the change on every cluster that could be read. */
  carryOut(): Promise<ClusterResult[]> {
    return pMap(this.#previewed, finish, LIMIT);
  }

  /** May be called at any time: no further object is started. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#sessions.map((session) => session.close()));
  }

  async #previewCluster(target: ApplyTarget): Promise<Previewed> {
    const { name, context, objects } = target;
    let result: ClusterResult = {
      name: name ?? "current context",
      context: context ?? "",
      server: "",
      objects: [],
    };
    let session: ApplySession | undefined;
    if (objects.length === 0 && !this.#options.prune) return { result };
    try {
      if (this.#isClosed) throw new KubeError("the run was interrupted");
      session = new ApplySession(connect({ ...this.#access, context }), this.#options);
      this.#sessions.push(session);
      const { context: used, server } = session.client.connection;
      result = { ...result, name: name ?? used, context: used, server };
      const plan = await planCluster(session, target);
      return {
        result: { ...result, objects: [...plan.steps, ...plan.leftovers].map(resultOf) },
        session,
        plan,
      };
    } catch (error) {
      await session?.close();
      if (!(error instanceof KubeError)) throw error;
      return { result: { ...result, error: error.message } };
    }
  }
}

async function finish({ result, session, plan }: Previewed): Promise<ClusterResult> {
  if (!session || !plan) return result;
  const steps = await carryOut(session, plan);
  const error = session.lost;
  await session.close();
  return { ...result, objects: steps.map(resultOf), error };
}
