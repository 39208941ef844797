// A module may manage much besides objects and firewall rules, such as cloud IAM, from the same variables.
import { groupBy } from "../../core/groups.ts";
import { someOf } from "../../core/words.ts";
import type { Blame, Cause } from "./blame.ts";
import { inputsOf, textOf } from "./changed-files.ts";
import type { Draft } from "./draft.ts";
import { settingsOf } from "./render-once.ts";
import type { Scene } from "./scene.ts";
import { both, type Both, type Side } from "./sides.ts";
import { reachOf, unknown } from "./unknowns.ts";

const MODELLED = /^(kubernetes_|kubectl_|google_compute_firewall$)/;
const STEERING = /^(terraform|provider|import|moved|removed)\b/;

export function otherTerraform(sides: Both<Side>, scenes: readonly Scene[], blame: Blame): Draft[] {
  const roots = groupBy([...sides.head.fleet.roots, ...sides.base.fleet.roots], ({ path }) => path);
  return [...roots].flatMap(([path, versions]) => {
    const edited = blame.changedInputs(path).filter((file) => /\.(tf|tofu|tfvars)(\.json)?$/.test(file));
    const revalued = isRevalued(path, sides) ? blame.inConfig([path]) : undefined;
    if (edited.length === 0 && !revalued) return [];
    const modules = [...new Set(versions.flatMap(inputsOf))].filter((file) =>
      /\.(tf|tofu)(\.json)?$/.test(file),
    );
    const texts = modules.flatMap((file) => Object.values(sides).map((side) => textOf(side, file) ?? ""));
    const types = texts.flatMap(resourceTypesIn).filter((type) => !MODELLED.test(type));
    const blocks = [
      ...edited.flatMap((file) => editedBlocks(file, sides, blame)),
      ...(revalued ? [{ header: "", at: revalued }] : []),
    ];
    const isOwnMatter = ({ header }: Block): boolean => MODELLED.test(resourceTypesIn(header)[0] ?? "");
    const steering = blocks.find(({ header }) => STEERING.test(header));
    const suspect = steering ?? (types.length > 0 ? blocks.find((block) => !isOwnMatter(block)) : undefined);
    if (!suspect) return [];
    const what = steering ? `its ${STEERING.exec(steering.header)?.[0]} block` : someOf([...new Set(types)]);
    return unknown(
      path,
      suspect.at,
      `${path} changed in a way that may affect ${what}, which fleetward does not evaluate`,
      {
        hint: "review the output of `terraform plan`",
        clusters: reachOf(versions[0], scenes),
      },
    );
  });
}

/** Whether `fleetward.yaml` gives a root other variables or locals. */
function isRevalued(path: string, sides: Both<Side>): boolean {
  const given = both((side) => {
    const own = sides[side].fleet.roots.filter((root) => root.path === path);
    return own.map(({ context }) => settingsOf(context)).toSorted();
  });
  return given.base.length > 0 && given.head.some((settings) => !given.base.includes(settings));
}

function resourceTypesIn(text: string): string[] {
  const native = [...text.matchAll(/^\s*resource\s+"?([\w-]+)"?\s+["\w]/gm)].map(([, type = ""]) => type);
  return /^\s*\{/.test(text) && text.includes('"resource"') ? ["resources written as JSON"] : native;
}

interface Block {
  readonly header: string;
  readonly at: Cause;
}

/** For each edited line that is more than a comment, the start of the top-level block around it. */
function editedBlocks(file: string, sides: Both<Side>, blame: Blame): Block[] {
  return (["head", "base"] as const).flatMap((side) => {
    let header = "";
    const headers = (textOf(sides[side], file) ?? "")
      .split("\n")
      .map((text) => (header = /^[a-z]/.test(text) ? text : header));
    return [...blame.editsIn(file)[side]]
      .filter(([, text]) => !/^\s*(#|\/\/|\}?\s*$)/.test(text))
      .map(([line]) => ({ header: headers[line - 1] ?? "", at: { file, line, column: 1, side } }));
  });
}
