import type { KubeClient } from "../../../adapters/kube/client.ts";
import { mapAt, valueAt } from "../../../core/value.ts";
import { ANNOTATION, COMPUTE_GROUP } from "../../../domain/firewall/names.ts";

const ADDRESS = {
  apiVersion: "apiextensions.k8s.io/v1",
  plural: "customresourcedefinitions",
  name: `computefirewalls.${COMPUTE_GROUP}`,
};
const FOREIGN_LABEL = `${ANNOTATION}managed-by-kcc`;
export const RECHECK_MS = 10_000;

/** The installed CRD: whose it is, and whether it is being deleted. */
export class Definition {
  readonly #kube: KubeClient;
  #isForeign = false;
  #latest: { readonly at: number; readonly reading: Promise<void> } | undefined;

  constructor(kube: KubeClient) {
    this.#kube = kube;
  }

  /** Why the controller stands still, as last seen. */
  get problem(): string | undefined {
    if (!this.#isForeign) return undefined;
    return `the CRD is Config Connector's; once that is gone, apply \`fleetward crds\` and remove the label ${FOREIGN_LABEL}`;
  }

  /** Two controllers on one object would undo each other's writes. */
  async isForeign(): Promise<boolean> {
    if (!this.#latest || Date.now() - this.#latest.at > RECHECK_MS)
      this.#latest = { at: Date.now(), reading: this.#read() };
    await this.#latest.reading;
    return this.#isForeign;
  }

  /** Never from a cache: the objects of a deleted CRD may be seen to go before the CRD is. */
  async isLeaving(): Promise<boolean> {
    const crd = await this.#kube.get(ADDRESS);
    return !crd || valueAt(crd, "metadata", "deletionTimestamp") !== undefined;
  }

  async #read(): Promise<void> {
    const crd = await this.#kube.get(ADDRESS);
    this.#isForeign = mapAt(crd, "metadata", "labels")[FOREIGN_LABEL] === "true";
  }
}
