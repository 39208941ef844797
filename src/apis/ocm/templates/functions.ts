// The functions of a policy's templates: Sprig's, with what Open Cluster Management adds, changes and refuses.
import { Failure, goError } from "../../../languages/go-template/failure.ts";
import { goFunction, variadic } from "../../../languages/go-template/functions/define.ts";
import { GO_FUNCTIONS } from "../../../languages/go-template/functions/index.ts";
import { indent } from "../../../languages/go-template/functions/strings.ts";
import { trimSpace } from "../../../languages/go-template/values/bytes.ts";
import type { GoFunction, GoFunctions } from "../../../languages/go-template/values/value.ts";
import { CLUSTER_FUNCTIONS, SKIP_OBJECT } from "./cluster-functions.ts";
import type { PolicyRun } from "./ports.ts";

/** A hub renders the whole ConfigurationPolicy, in which an objectDefinition starts this far in. */
export const HUB_INDENT = 8;

type Refusal = Pick<Failure, "status" | "problem">;

function refusal(status: Refusal["status"], message: string): Refusal {
  const hint = "keep the value in a ConfigMap, and read it with fromConfigMap";
  return { status, problem: { rule: "template/refused-function", message, hint } };
}

const NO_ENVIRONMENT = refusal("error", "a policy may not read the controller's environment");

export const REFUSED: ReadonlyMap<string, Refusal> = new Map([
  ["env", NO_ENVIRONMENT],
  ["expandenv", NO_ENVIRONMENT],
  // A controller does ask DNS, so here it is only we who cannot tell.
  ["getHostByName", refusal("unknown", "DNS is never asked")],
]);

function refusing({ status, problem }: Refusal): GoFunction {
  return variadic([], "any", () => {
    throw new Failure(status, problem);
  });
}

/** Each further name, with the function that it stands for. */
const ALIASES = {
  fromJSON: "fromJson",
  mustFromJSON: "mustFromJson",
  toJSON: "toJson",
  mustToJSON: "mustToJson",
  toRawJSON: "toRawJson",
  mustToRawJSON: "mustToRawJson",
  toYAML: "toYaml",
  fromYAML: "fromYaml",
  toInt: "int",
};

const OWN_FUNCTIONS: GoFunctions = {
  // Unlike Sprig's, it trims its result.
  indent: goFunction(["int", "string"], ([width, text], { context }: PolicyRun) =>
    trimSpace(indent(width + BigInt(context.phase === "hub" ? HUB_INDENT : 0), text)),
  ),
  // Where it is used rightly, it has been rewritten to `indent` before the template runs.
  autoindent: goFunction(["string"], () => {
    throw goError(
      "the indentation cannot be told here",
      "make | autoindent the last step of an action on one line",
    );
  }),
  toBool: goFunction(["string"], ([text]) => ["1", "t", "T", "true", "True", "TRUE"].includes(text)),
  // Its work is done before the template runs, when the quotes around it are removed.
  toLiteral: goFunction(["string"], ([text]) => {
    if (text.includes("\n"))
      throw goError("the value has a line break", "pass one line, such as toRawJson gives");
    return text;
  }),
};

export const POLICY_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map([
  ...GO_FUNCTIONS,
  ...Object.entries(ALIASES).map(([alias, name]) => [alias, GO_FUNCTIONS.get(name) as GoFunction] as const),
  ...[...REFUSED].map(([name, why]) => [name, refusing(why)] as const),
  ...Object.entries({ ...OWN_FUNCTIONS, ...CLUSTER_FUNCTIONS }),
]);

/** On a cluster, an objectDefinition can also skip its object. */
export const DEFINITION_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map([
  ...POLICY_FUNCTIONS,
  ["skipObject", SKIP_OBJECT],
]);
