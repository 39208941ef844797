import { join, resolve } from "node:path";
import { foldCase, isRemote } from "../../apis/kustomization/read.ts";
import { orNothing } from "../../core/files.ts";
import type { Sourced } from "../../core/origin.ts";
import { gapAt } from "../../model/gap.ts";
import type { BuildSandbox } from "./sandbox.ts";

/** Reports a chart that is not rendered, given its settings and the folder of the layer that lists it. */
export function withholdChart({ object, origin }: Sourced, directory: string, sandbox: BuildSandbox): void {
  const { files, context } = sandbox;
  const textsOf = (...fields: string[]): string[] =>
    Object.entries(object)
      .flatMap(([key, value]) => (fields.includes(foldCase(key)) ? [value].flat() : []))
      .filter((value) => typeof value === "string");
  const [[name = ""], [release], [version], [home = "charts"]] = [
    textsOf("name", "chartname"),
    textsOf("releasename"),
    textsOf("version", "chartversion"),
    textsOf("charthome"),
  ];
  const pulled = resolve(directory, home, `${name}-${version}`, name);
  const copies = [resolve(directory, home, name), pulled].filter((folder) =>
    orNothing(() => files.kind(join(folder, "Chart.yaml"))),
  );
  const values = textsOf("valuesfile", "additionalvaluesfiles", "values")
    .filter((entry) => !isRemote(entry))
    .map((entry) => resolve(directory, entry));
  const problem = {
    rule: "kustomize/helm",
    message: `this Helm chart was not rendered: ${name}${release && release !== name ? `, as ${release}` : ""}`,
    hint: context.plugin ? "set POLICY_GEN_ENABLE_HELM=true" : "pass --enable-helm",
  };
  const addition = { directory, known: object, paths: [...copies, ...values] };
  sandbox.gaps.set(gapAt(origin([]), problem, { cause: "unfetched", closedBy: "--enable-helm" }), addition);
}
