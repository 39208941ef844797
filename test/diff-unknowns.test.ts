import { describe } from "vitest";
import {
  ARRIVES,
  CARRIED,
  CONFIG,
  FLEET,
  GENERATOR,
  MOVE,
  STAYS,
  TEAM,
  adding,
  both,
  configMap,
  expectEach,
  raw,
  sshFrom,
} from "./support/diff-fleet.ts";
import { binding, documents, role, rule } from "./support/diff.ts";

describe("a side that is broken or partial", () =>
  expectEach([
    {
      name: "loses nothing to a syntax error",
      edits: [[TEAM, "subjects:", "subjects: ["]],
      gives: ["object unknown shop east"],
    },
    {
      name: "loses nothing to a broken generator",
      edits: [[GENERATOR, "policies:", "policies: ["]],
      gives: ["object unknown hub/generator.yaml east hub lab"],
    },
    {
      name: "loses nothing to a broken config",
      edits: [[CONFIG, "sources:", "sources: ["]],
      gives: ["object unknown fleetward.yaml east hub lab"],
    },
    {
      name: "still shows the files beside the broken one",
      edits: [[TEAM], ["shop/login.yaml", "spec:", "spec: ["]],
      gives: ["access lost Group/sellers east", "object unknown shop east"],
    },
    {
      name: "hides no gain behind a broken base",
      given: [[TEAM, "subjects:", "subjects: ["]],
      edits: [[TEAM, "subjects: [", "subjects:"]],
      gives: ["access gained Group/sellers east", "object unknown shop east"],
    },
    {
      name: "says that a template changed",
      given: [raw('{{ fromSecret "a" "b" "c" }}')],
      edits: [[CARRIED, '"c"', '"d"']],
      gives: ["policy unknown gov/audit lab"],
    },
    {
      name: "says that what a template reads changed",
      given: [raw('{{hub fromConfigMap "shop" "banner" "a" hub}}'), adding(configMap({ a: "1" }))],
      edits: [adding(configMap({ a: "2" }))],
      gives: ["object changed ConfigMap/shop/banner east", "policy unknown gov/audit lab"],
    },
    {
      name: "says that a placement cannot be followed",
      edits: [[GENERATOR, "labelSelector:\n      tier: trial", "placementName: elsewhere"]],
      gives: ["policy unknown gov/audit east hub", "policy unknown gov/audit lab"],
    },
    {
      name: "says that a Helm chart changed",
      given: [["shop/chart/Chart.yaml", "name: a\n"]],
      edits: [["shop/chart/templates/_x.tpl", "x"]],
      gives: ["object unknown shop/chart/Chart.yaml east"],
    },
    {
      name: "says that other Terraform resources changed",
      given: [
        ["shop/iam/main.tf", 'resource "google_project_iam_member" "a" {\n  role = "roles/viewer"\n}\n'],
      ],
      edits: [["shop/iam/main.tf", "viewer", "owner"]],
      gives: ["object unknown shop/iam"],
      at: "new/shop/iam/main.tf:2",
    },
    {
      name: "closes no traffic with an invalid range",
      given: [adding(sshFrom("10.1.0.0/16"))],
      edits: [["shop/more.yaml", "/16", "/33"]],
      gives: [
        "object unknown ComputeFirewall/edge/ssh east",
        "traffic retained projects/edge/global/networks/vpc east",
      ],
    },
  ]));

describe("without an inventory", () => {
  const given = [[CONFIG]];
  expectEach([
    {
      name: "selectors stand for clusters",
      given,
      edits: [MOVE],
      gives: [...ARRIVES, ...STAYS].map((line) => line.replace(/ (east|lab)$/, "")),
    },
    {
      name: "a wider selector leaves nothing behind",
      given,
      edits: [
        [GENERATOR, "tier: trial", "matchExpressions: [{key: tier, operator: In, values: [trial, gold]}]"],
      ],
      gives: [...both("gained"), "policy gained gov/audit"],
    },
    {
      name: "a folder that moves changes no access",
      given,
      edits: [[TEAM], ["shop/teams/sellers.yaml", FLEET[TEAM]]],
      gives: ["object changed shop/teams"],
    },
    {
      name: "a copy of a folder is a new environment",
      given,
      edits: [["outlet/team.yaml", FLEET[TEAM]]],
      gives: ["access gained Group/sellers"],
    },
    {
      name: "a role is followed into the folders that bind it",
      given: [
        ...given,
        ["roles/a.yaml", documents(role("a", [rule(["get"], ["nodes"])]))],
        adding(binding("a", "a", ["ci"])),
      ],
      edits: [["roles/a.yaml", "[get]", "[get, list]"]],
      gives: ["access gained Group/ci", "object changed ClusterRole/a"],
    },
  ]);
});
