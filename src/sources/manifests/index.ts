import { asManifests, readPlainYaml } from "../../core/manifests.ts";
import { combine } from "../../model/rendered.ts";
import type { Source } from "../../model/source.ts";
import { sift } from "./sift.ts";

export const manifests: Source = {
  render({ path }, { files }) {
    const { objects, findings } = readPlainYaml(files.read(path));
    return combine([{ findings }, asManifests(objects)]);
  },
  sift,
};
