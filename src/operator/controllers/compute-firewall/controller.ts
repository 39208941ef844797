import { parseProjectAccess } from "../../../apis/compute-firewall/manage/target.ts";
import type { Controller } from "../../controller.ts";
import { firewallCrd } from "./crd.ts";

export const controller: Controller = {
  settings: [
    {
      flag: "--allowed-projects <PAIRS>",
      description:
        "which namespaces may manage which projects, as in net=host-prod,team-*=sandbox-*; required",
      variable: "FLEETWARD_ALLOWED_PROJECTS",
    },
    {
      flag: "--compute-endpoint <ORIGIN>",
      description: "the origin of the Compute API",
      variable: "FLEETWARD_COMPUTE_ENDPOINT",
      default: "https://compute.googleapis.com",
    },
  ],
  crds: () => [firewallCrd()],
  async prepare({ allowedProjects = "", computeEndpoint = "" }, { env }) {
    const [{ parseOrigin }, { credentialsFrom }, { startFirewall }] = await Promise.all([
      import("../../../adapters/gcp/transport.ts"),
      import("../../../adapters/gcp/credentials.ts"),
      import("./start.ts"),
    ]);
    const [origin, mayManage] = [parseOrigin(computeEndpoint), parseProjectAccess(allowedProjects)];
    const credentials = await credentialsFrom(env);
    return { start: (context) => startFirewall(context, { origin, credentials, mayManage }) };
  },
};
