import { execFileSync } from "node:child_process";
import { Decimal } from "decimal.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeHclJson } from "../src/languages/hcl/functions/json.ts";
import { HclError } from "../src/languages/hcl/values/errors.ts";
import type { HclType } from "../src/languages/hcl/values/types.ts";
import { typeOf } from "../src/languages/hcl/values/value.ts";
import { folder } from "./support/folder.ts";
import { hcl } from "./support/hcl.ts";
import { EXPRESSIONS } from "./support/hcl-expressions.ts";
import { describeWith } from "./support/programs.ts";

const seed = Number(process.env.HCL_SEED ?? 1);
const numRuns = Number(process.env.HCL_RUNS ?? 400);

/** One run evaluates them all: `try` keeps a failure from ending it. */
function askOpenTofu(expressions: string[]) {
  const items = expressions.map((text) => `try([for v in [${text}\n] : [jsonencode(v), v]][0], "error"),\n`);
  const cwd = folder({ "main.tf": `output "all" {\n  value = [\n${items.join("")}]\n}\n` });
  const options = { cwd, env: { ...process.env, CHECKPOINT_DISABLE: "1" }, maxBuffer: 2 ** 28 };
  execFileSync("tofu", ["apply", "-auto-approve", "-no-color"], options);
  const { value, type } = JSON.parse(execFileSync("tofu", ["output", "-json"], options).toString()).all;
  return expressions.map((_, i) => (value[i] === "error" ? "error" : shown(value[i][0], type[1][i][1][1])));
}

function askOurs(text: string) {
  try {
    const value = hcl(text);
    return shown(encodeHclJson(value).normalize(), typeJson(typeOf(value)));
  } catch (error) {
    if (error instanceof HclError) return "error";
    throw new Error(`crashed on ${text}`, { cause: error });
  }
}

/** Fractions are compared to 100 digits: the last of OpenTofu's 154 or so are binary noise. */
function shown(json: string, type: unknown) {
  return `${json.replace(/\d+\.\d+/g, (digits) => new Decimal(digits).toDecimalPlaces(100).toFixed())} ${JSON.stringify(type)}`;
}

function typeJson(type: HclType): unknown {
  if (type.kind === "tuple") return [type.kind, type.items.map(typeJson)];
  if (type.kind === "object") {
    const names = [...type.attributes.keys()].toSorted();
    return [type.kind, Object.fromEntries(names.map((name) => [name, typeJson(type.attributes.get(name)!)]))];
  }
  if ("element" in type) return [type.kind, typeJson(type.element)];
  return type.kind === "any" ? "dynamic" : type.kind;
}

describeWith(["tofu"], "generated expressions give OpenTofu's value and type", () => {
  test.for(Object.entries(EXPRESSIONS))("%s", { timeout: 120_000 }, ([, arbitrary]) => {
    const expressions = [...new Set(fc.sample(arbitrary, { seed, numRuns }))];
    const real = askOpenTofu(expressions);
    const differences = expressions
      .map((text, i) => ({ text, real: real[i], ours: askOurs(text) }))
      .filter(({ real, ours }) => real !== ours)
      .toSorted((a, b) => a.text.length - b.text.length)
      .map(({ text, real, ours }) => `${JSON.stringify(text)}\n   real ${real}\n   ours ${ours}`);
    expect(differences.join("\n")).toBe("");
    expect(real.filter((result) => result !== "error").length).toBeGreaterThan(expressions.length / 5);
  });
});
