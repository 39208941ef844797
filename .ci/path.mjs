// Prints a PATH with the real programs on it or, given `node24`, one that starts with Node 24.
import { delimiter, join } from "node:path";
import { installPackages, isOnPath, pathWith } from "../scripts/programs.mjs";
import { inProject } from "../scripts/project.mjs";

function pathWithNode24() {
  const prefix = inProject(".tools/node24");
  const bin = join(prefix, "bin");
  if (!isOnPath("node", bin)) installPackages(prefix, ["nodejs=24"]);
  return [bin, process.env.PATH].join(delimiter);
}

console.log(process.argv[2] === "node24" ? pathWithNode24() : pathWith());
