// The output of `tofu show -json`, for a plan or a state.
import { asCloud } from "../../../apis/compute-firewall/cloud.ts";
import { errorAt } from "../../../core/finding.ts";
import { within, type Sourced } from "../../../core/origin.ts";
import {
  childOf,
  listAt,
  mapAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { findingOf } from "../../../languages/hcl/values/errors.ts";
import { gapAt } from "../../../model/gap.ts";
import { combine, rendered, type Rendered } from "../../../model/rendered.ts";
import { shownAddress } from "./address.ts";
import { withLifecycle } from "./lifecycle.ts";
import { notRendered, settled } from "./outcome.ts";
import { isForgetting, isTargeted, letGoBy, plannedLifecycle } from "./planned-lifecycle.ts";
import { plannedValues } from "./planned-values.ts";
import { holdsObjects, resourceType } from "./resource-types.ts";

interface Shown extends Sourced {
  /** A plan's `after_unknown`, by address. */
  readonly unknown: ReadonlyMap<Value | undefined, Value | undefined>;
  /** The instances that a plan only forgets. OpenTofu lists them among its values all the same. */
  readonly forgotten: ReadonlySet<Value | undefined>;
}

export function renderShown(source: Sourced): Rendered {
  const { object, origin } = source;
  if (!stringAt(object, "format_version")?.startsWith("1.")) {
    const message = "this version of the JSON plan format is not supported";
    const hint = "write it with `tofu show -json`, of OpenTofu or Terraform 1.x";
    return rendered({ findings: [errorAt(origin(["format_version"]), { rule: RULE, message, hint })] });
  }
  const changes = listAt(object, "resource_changes").filter((change) => !childOf(change, "deposed"));
  const unknown = new Map(
    changes.map((change) => [childOf(change, "address"), valueAt(change, "change", "after_unknown")]),
  );
  const top = childOf(object, "planned_values") === undefined ? "values" : "planned_values";
  const configuration = valueAt(object, "configuration", "root_module");
  const forgotten = new Set(changes.filter(isForgetting).map((change) => childOf(change, "address")));
  return combine([
    gaps(source),
    renderModule({ ...source, unknown, forgotten }, [top, "root_module"], configuration),
    rendered({ letGo: letGoBy(object) }),
  ]);
}

const RULE = "terraform/invalid-plan";

/** A plan that stopped early lists only some of its resources. */
function gaps({ object, origin }: Sourced): Rendered {
  if (childOf(object, "errored") === true) {
    const problem = {
      rule: RULE,
      message: "this plan failed",
      hint: "fix what `tofu plan` reports, and plan again",
    };
    return rendered({ findings: [errorAt(origin(["errored"]), problem)] });
  }
  if (childOf(object, "complete") !== false && !isTargeted(object)) return rendered({});
  const message = "this plan is incomplete: it was targeted, or some changes were deferred";
  const problem = { rule: "terraform/not-rendered", message, hint: "plan the whole configuration" };
  return rendered({ gaps: [gapAt(origin(["complete"]), problem, { cause: "unset" })] });
}

function renderModule(shown: Shown, path: Path, configuration: Value | undefined): Rendered {
  const module = mapAt(shown.object, ...path);
  const written = new Map(
    listAt(configuration, "resources").map((block) => [childOf(block, "address"), block]),
  );
  const own = listAt(module, "resources").map((resource, i) => {
    const block = written.get(`${stringAt(resource, "type")}.${stringAt(resource, "name")}`);
    return renderResource(shown, [...path, "resources", i], block);
  });
  const prefix = stringAt(module, "address")?.length ?? 0;
  const children = listAt(module, "child_modules").map((child, i) => {
    const name = /^\.?module\.([^[]+)/.exec(stringAt(child, "address")?.slice(prefix) ?? "")?.[1] ?? "";
    const called = valueAt(configuration, "module_calls", name, "module");
    return renderModule(shown, [...path, "child_modules", i], called);
  });
  return combine([...own, ...children]);
}

function isCurrent({ mode, deposed_key: deposed, address }: ValueMap, { forgotten }: Shown): boolean {
  return mode === "managed" && !deposed && !forgotten.has(address);
}

function renderResource(shown: Shown, path: Path, block: Value | undefined): Rendered {
  const resource = mapAt(shown.object, ...path);
  const type = resourceType(stringAt(resource, "type") ?? "");
  if (!isCurrent(resource, shown) || !holdsObjects(type)) return rendered({});
  const address = shownAddress(stringAt(resource, "address") ?? "a resource");
  const origin = within(shown.origin, ...path);
  const at = origin.bind(undefined, []);
  if (type.omission) return rendered({ gaps: [notRendered(address, type.omission, at, type.extent)] });
  try {
    const planned = {
      address,
      origin: within(origin, "values"),
      value: resource.values,
      unknown: shown.unknown.get(resource.address),
      sensitive: resource.sensitive_values,
      expressions: block && mapAt(block, "expressions"),
    };
    const instance = { address, at, values: plannedValues(planned, type.schema) };
    const result = withLifecycle(type.render?.(instance) ?? rendered({}), (object) => ({
      ...plannedLifecycle(shown.object, resource, block),
      ...type.lifecycle?.(instance, object),
    }));
    return settled(type.isCloud ? asCloud(result) : result);
  } catch (error) {
    return rendered({ findings: [findingOf(error, at)] });
  }
}
