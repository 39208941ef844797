import { devNull } from "node:os";
import { expect, test } from "vitest";
import { stringAt } from "../src/core/value.ts";
import { run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";
import { showing, terraform } from "./support/terraform.ts";

interface Case {
  name: string;
  /** Both tools evaluate this. */
  value: string;
  files: Record<string, string>;
  variables?: ({ name: string; value: string } | { file: string })[];
  env?: Record<string, string>;
  refused?: boolean;
}

const LETTERS = ["a", "b", "c", "d", "e", "f", "g", "h"];
const setting = (from: number, value: string) => LETTERS.slice(from).map((name) => [name, value]);
const tfvars = (from: number, value: string) =>
  setting(from, value)
    .map(([name]) => `${name} = "${value}"\n`)
    .join("");
const json = (from: number, value: string) => JSON.stringify(Object.fromEntries(setting(from, value)));
const variable = (name: string, ...lines: string[]) => `variable "${name}" {\n${lines.join("\n")}\n}\n`;

const ECHO = `${variable("in", "default = 1")}${variable("other", 'default = "d"', "nullable = false")}
output "out" { value = var.in }
output "other" { value = var.other }
output "path" { value = [path.module, path.root, terraform.workspace] }`;

const CASES: Case[] = [
  {
    name: "precedence",
    value: `[${LETTERS.map((name) => `var.${name}`).join()}]`,
    files: {
      "main.tf": LETTERS.map((name) => variable(name, 'default = "default"')).join(""),
      "terraform.tfvars": tfvars(2, "tfvars"),
      "terraform.tfvars.json": json(3, "json"),
      "a.auto.tfvars.json": json(4, "a.auto"),
      "b.auto.tfvars": tfvars(5, "b.auto"),
      "given.tfvars": tfvars(7, "var-file"),
    },
    env: Object.fromEntries(setting(1, "env").map(([name, value]) => [`TF_VAR_${name}`, value])),
    variables: [{ name: "g", value: "var" }, { name: "h", value: "var" }, { file: "given.tfvars" }],
  },
  {
    name: "text is parsed only for an explicit type that is not primitive",
    value: "[var.a, var.b, var.c, var.d, var.e]",
    files: {
      "main.tf":
        variable("a") +
        variable("b", "type = any") +
        variable("c", "default = [2]") +
        variable("d", "type = set(string)") +
        variable("e", "type = string"),
    },
    variables: ["a", "b", "c", "d", "e"].map((name) => ({ name, value: "[2, 1]" })),
  },
  {
    name: "instances of modules, and their outputs",
    value: "[module.one, module.many, module.keyed, module.off, module.none, module.many[*].out]",
    files: {
      "main.tf": `module "one" {\nsource = "./a/../a/"\nin = null\nother = null\n}
        module "many" {\nsource = "./a"\ncount = "2"\nin = count.index\n}
        module "keyed" {\nsource = "./b"\nfor_each = toset(["10", "9"])\n}
        module "off" {\nsource = "./a"\nlifecycle { enabled = false }\n}
        module "none" {\nsource = "./a"\nfor_each = {}\n}`,
      "a/main.tf": ECHO,
      "b/main.tf": 'module "a" { source = "../a" }\noutput "all" { value = module.a }',
    },
  },
  {
    name: "modules that feed each other",
    value: "[module.a.other, module.b.out]",
    files: {
      "main.tf": `locals { folder = "./m" }
        module "a" {\nsource = local.folder\nother = module.b.out\n}
        module "b" {\nsource = "./m"\nin = module.a.out + 1\n}`,
      "m/main.tf": ECHO,
    },
  },
  {
    name: "override, .tofu, JSON and hidden files",
    value: "[var.a, local.b, local.c, local.d, module.m.out, module.m.other]",
    files: {
      "main.tf": `${variable("a", "default = 5")}locals { b = 1 }\nmodule "m" {\nsource = "./m"\nin = 2\nother = 3\n}`,
      "z_override.tf": `${variable("a", "type = string")}locals { b = 3 }`,
      "override.tf.json": '{"locals": {"b": 2}, "module": {"m": {"in": "${local.b}"}}}',
      "c.tf": 'locals { c = "tf" }',
      "c.tofu": 'locals { c = "tofu" }',
      "d.tf.json": '{"locals": [{"//": "note", "d": {"${local.c}": ["$${x}", 1.50]}}]}',
      ".hidden.tf": "not HCL",
      "m/main.tf": ECHO,
    },
  },
  ...Object.entries({
    "a failed validation": variable(
      "a",
      "default = 1",
      'validation {\ncondition = var.a > 1\nerror_message = "No."\n}',
    ),
    "a null default that is not nullable": variable("a", "default = null", "nullable = false"),
    "a default of the wrong type": variable("a", "type = number", 'default = "x"'),
    "a reference in a default": variable("a", "default = path.module"),
  }).map(([name, text]) => ({ name, value: "var.a", files: { "main.tf": text }, refused: true })),
];

function askTofu({ value, files, variables = [], env }: Case) {
  const cwd = folder({ ...files, "result.tf": `output "result" { value = jsonencode(${value}) }` });
  const tofu = (...args: string[]) =>
    run("tofu", args, { cwd, env: { ...env, TF_CLI_CONFIG_FILE: devNull } });
  const flags = variables.map((given) =>
    "file" in given ? `-var-file=${given.file}` : `-var=${given.name}=${given.value}`,
  );
  tofu("get");
  const { status } = tofu("apply", "-auto-approve", "-input=false", ...flags);
  return status === 0 ? tofu("output", "-raw", "result").stdout : undefined;
}

describeWith(["tofu"], "modules agree with OpenTofu", () => {
  test.for(CASES)("$name", (example) => {
    const { value, files, variables, env, refused = false } = example;
    const { objects, findings } = terraform({ ...files, "result.tf": showing(value) }, { variables, env });
    const expected = askTofu(example);
    expect(expected === undefined).toBe(refused);
    expect(findings.length > 0 ? undefined : stringAt(objects[0], "data", "v")).toBe(expected);
  });
});
