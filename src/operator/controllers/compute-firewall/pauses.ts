import { ACTUATION_MODE } from "../../../apis/compute-firewall/manage/annotations.ts";
import type { Refusal } from "../../../apis/compute-firewall/manage/desired.ts";
import { annotationOf } from "../../../apis/compute-firewall/names.ts";
import { identityOf, isDeleted, readyCondition } from "../../../core/identity.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import type { Informer } from "../../informer.ts";

const GROUP = "core.cnrm.cloud.google.com";

const pausedBy = (cause: string): Refusal => ({
  reason: "Paused",
  message: `${cause} says Paused, so the rule is not created, changed or deleted; to go on, set the annotation ${ACTUATION_MODE} to Reconciling`,
});

const BY_OBJECT = pausedBy("the object");
const BY_NAMESPACE = pausedBy("the namespace's ConfigConnectorContext");
const BY_CLUSTER = pausedBy("the cluster's ConfigConnector");

/** Config Connector's three ways to pause. The one nearest to the object decides. */
export class Pauses {
  readonly #connectors: Informer;
  readonly #contexts: Informer;

  constructor(context: LeaderContext, onChange: () => void) {
    const watch = (plural: string): Informer =>
      context.watch({
        apiVersion: `${GROUP}/v1beta1`,
        plural,
        isOptional: true,
        ignoresStatus: true,
        onChange,
      });
    this.#connectors = watch("configconnectors");
    this.#contexts = watch("configconnectorcontexts");
  }

  /** The pause that an object is under, if any. */
  of(object: ValueMap, namespace: ValueMap | undefined): Refusal | undefined {
    const connector = this.#connectors.get(`configconnector.${GROUP}`);
    const isNamespaced = stringAt(connector, "spec", "mode") !== "cluster";
    const modes = [
      [annotationOf(object, ACTUATION_MODE), BY_OBJECT],
      [isNamespaced && this.#modeOfNamespace(object, namespace), BY_NAMESPACE],
      [stringAt(connector, "spec", "actuationMode"), BY_CLUSTER],
    ] as const;
    const [mode, pause] = modes.find(([each]) => each === "Paused" || each === "Reconciling") ?? [];
    return mode === "Paused" ? pause : undefined;
  }

  #modeOfNamespace(object: ValueMap, namespace: ValueMap | undefined): string | undefined {
    const context = this.#contexts.get(`${identityOf(object).namespace}/configconnectorcontext.${GROUP}`);
    if (context) return stringAt(context, "spec", "actuationMode");
    // Deleting a namespace deletes its context too, which must not end the pause.
    const wasPaused = readyCondition(object)?.message === BY_NAMESPACE.message;
    return wasPaused && namespace && isDeleted(namespace) ? "Paused" : undefined;
  }
}
