import type { KubeClient } from "../../../adapters/kube/client.ts";
import { ANNOTATION, COMPUTE_GROUP } from "../../../apis/compute-firewall/names.ts";
import { mapAt, type ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import { mayGoWithCrd } from "../../crd-deletion.ts";
import type { Informer } from "../../informer.ts";

const CRDS = { apiVersion: "apiextensions.k8s.io/v1", plural: "customresourcedefinitions" };
const NAME = `computefirewalls.${COMPUTE_GROUP}`;
const FOREIGN_LABEL = `${ANNOTATION}managed-by-kcc`;
/** Config Connector runs it in every mode, and unlike its controllers always under this name. */
const DEFENDER = { namespace: "cnrm-system", name: "cnrm-deletiondefender" };

/** The installed CRD: whether Config Connector may be serving it, and whether it is being deleted. */
export class InstalledCrd {
  readonly #kube: KubeClient;
  readonly #crds: Informer;
  readonly #defenders: Informer;

  constructor(context: LeaderContext, onChange: () => void) {
    this.#kube = context.kube;
    this.#crds = context.watch({
      ...CRDS,
      fieldSelector: `metadata.name=${NAME}`,
      metadataOnly: true,
      onChange,
    });
    this.#defenders = context.watch({
      apiVersion: "apps/v1",
      plural: "statefulsets",
      namespace: DEFENDER.namespace,
      fieldSelector: `metadata.name=${DEFENDER.name}`,
      metadataOnly: true,
      onChange,
    });
  }

  /** Why the controller must stand still: two on one object would undo each other's writes. */
  get problem(): string | undefined {
    if (mapAt(this.#crds.get(NAME), "metadata", "labels")[FOREIGN_LABEL] === "true")
      return `the CRD is Config Connector's; once that is gone, apply \`fleetward crds\` and remove the label ${FOREIGN_LABEL}`;
    const [defender] = this.#defenders.keys();
    return defender && `Config Connector is installed, as the StatefulSet ${defender} shows; uninstall it`;
  }

  /** Never from the cache: the objects of a deleted CRD may be seen to go before the CRD is. */
  async takesAlong(object: ValueMap): Promise<boolean> {
    return mayGoWithCrd(object, await this.#kube.get({ ...CRDS, name: NAME }));
  }
}
