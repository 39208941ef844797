import { readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { CHART_PROGRAMS } from "../test/support/chart.ts";
import { KCC, useFirewallOperator } from "../test/support/firewall-operator.ts";
import { eventually } from "../test/support/operator.ts";
import { describeWith } from "../test/support/programs.ts";

const sample = (file) => readFileSync(inProject(`../shared/corpus/released/0.1.0/operator/${file}`), "utf8");

describeWith(CHART_PROGRAMS, "the ComputeFirewalls that 0.1.0 left", () => {
  const world = useFirewallOperator();

  test("stay Ready with no write, take edits, and delete their rules", async () => {
    const [objects, rules] = [
      loadAll(sample("compute-firewall.yaml")),
      JSON.parse(sample("compute-rules.json")),
    ];
    const names = objects.map(({ metadata }) => metadata.name);
    const { cloud, edit, reaches, remove, writes } = await world.tenant(
      { [`${KCC}project-id`]: "example" },
      "network",
    );
    rules.forEach(cloud.put);
    await world.restore(objects);
    await eventually(() => expect(cloud.calls("list")).not.toEqual([]));
    for (const { metadata, spec, status } of objects)
      expect(await reaches("UpToDate", "", metadata.name)).toMatchObject({ spec, status });
    expect(writes()).toEqual([]);

    // The first is deleted just as it was left.
    for (const name of names.slice(1)) {
      await edit({ spec: { description: "edited" } }, name);
      await reaches("UpToDate", "", name);
    }
    expect(writes()).toEqual(["patch", "patch"]);
    for (const name of names) await remove(name);
    expect(rules.map(({ name }) => name).filter(cloud.rule)).toEqual(["deny-mail"]);
  });
});
