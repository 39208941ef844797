import { rendered, type Rendered } from "../../model/rendered.ts";
import type { TextSource } from "../../core/text-source.ts";
import { readYaml } from "../../core/yaml/read.ts";
import { readListing } from "./listing.ts";

/** The rules in a listing from the Compute API or gcloud; undefined for any other text. */
export function renderListing(source: TextSource): Rendered | undefined {
  const { documents, findings } = readYaml(source, "kubectl");
  // A listing that was cut short must not be passed over as some other tool's file.
  const isBroken = findings.length > 0 && !source.text.includes("apiVersion");
  const cloud = isBroken ? rendered({ findings }) : readListing(documents);
  return cloud && rendered({ cloud });
}
