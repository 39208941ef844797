export const LEASES = { apiVersion: "coordination.k8s.io/v1", plural: "leases" };

/** The Lease that a controller is elected by. Releases also find each other by this name. */
export function leaseNameOf(controller: string): string {
  return `fleetward-${controller}`;
}
