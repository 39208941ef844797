import { asCloud } from "../../apis/compute-firewall/cloud.ts";
import { readYaml } from "../../core/yaml/read.ts";
import { rendered } from "../../model/rendered.ts";
import type { Source } from "../../model/source.ts";
import { readListing } from "./listing.ts";

/** The rules in a listing from the Compute API or gcloud. */
export const gcpListing: Source = {
  render({ path }, { files }) {
    const source = files.read(path);
    const { documents, findings } = readYaml(source, "kubectl");
    // A listing that was cut short must not be passed over as some other tool's file.
    const isBroken = findings.length > 0 && !source.text.includes("apiVersion");
    const cloud = isBroken ? rendered({ findings }) : readListing(documents);
    return cloud && asCloud(cloud);
  },
};
