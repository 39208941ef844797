import type { Extent } from "../../../core/extent.ts";
import type { Finding } from "../../../core/finding.ts";
import type { Lifecycle } from "../../../core/lifecycle.ts";
import type { Path, ValueMap } from "../../../core/value.ts";
import type { Session } from "../../../languages/hcl/evaluate/scope.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";
import { ANY, type HclType } from "../../../languages/hcl/values/types.ts";
import { nullValue, type HclValue, type Mapping } from "../../../languages/hcl/values/value.ts";
import type { GapCause } from "../../../model/gap.ts";
import type { Rendered } from "../../../model/rendered.ts";

/** One argument of a block, as the provider declares it. */
export interface Argument {
  readonly type: HclType;
  readonly required?: boolean;
  readonly default?: HclValue;
  readonly allowed?: readonly string[];
  readonly sensitive?: boolean;
  /** When it is not set, the provider or the server chooses a value. */
  readonly computed?: boolean;
  /** Its name in the object, for a type whose fields `toFields` makes. */
  readonly field?: string;
}

export interface NestedBlock {
  readonly schema: BlockSchema;
  readonly required?: boolean;
  /** At most one may be written. References still see a list. */
  readonly single?: boolean;
  /** The blocks are a set, so equal ones count once. */
  readonly distinct?: boolean;
  /** When none is written, the provider or the server makes one. */
  readonly computed?: boolean;
  readonly field?: string;
}

export interface BlockSchema {
  readonly members: ReadonlyMap<string, Argument | NestedBlock>;
  /** Lists only what we read. Anything else may be written, is never evaluated, and is unknown. */
  readonly partial?: boolean;
  /** Whether a later version of the provider may take an argument that is not listed. */
  readonly mayBeNewer?: (name: string) => boolean;
}

/** One instance of a resource, evaluated from its source or taken from a plan. */
export interface Instance {
  /** Such as `module.team["a"].kubernetes_role.reader`. */
  readonly address: string;
  readonly at: Place;
  /** Converted to the schema's types. Blocks are tuples of objects, and any part may be unknown. */
  readonly values: Mapping;
  /** A digest of its block, and of what that refers to. A plan has none. */
  readonly basis?: () => string | undefined;
}

export interface Deriving {
  readonly session: Session;
  /** Takes warnings. */
  readonly findings: Finding[];
}

/** A kind of resource or data source. Its functions may throw an `HclError`. */
export interface ResourceType {
  readonly schema: BlockSchema;
  readonly render?: (instance: Instance) => Rendered;
  /** The fields of its object that an entry of `ignore_changes` stands for. The entry starts with an argument. */
  readonly fieldsOf?: (entry: Path, instance: Instance) => readonly Path[];
  /** What its own arguments say of its object's life. */
  readonly lifecycle?: (instance: Instance, object: ValueMap) => Lifecycle;
  /** The kind of its object, where the type decides that. */
  readonly kind?: string;
  /** What it renders goes to a cloud provider, not to a cluster. */
  readonly isCloud?: boolean;
  /** All that an instance can make or change, whatever its arguments. Everything, if absent. */
  readonly extent?: Extent;
  /** Why the objects that it sends to a cluster are not rendered. */
  readonly omission?: Omission;
  /** The attributes that the provider derives from the arguments, for references to see. */
  readonly derive?: (instance: Instance, context: Deriving) => Readonly<Record<string, HclValue>>;
}

export interface Omission {
  /** Completes "ADDRESS is not rendered: it …". */
  readonly reason: string;
  readonly fix: string;
  readonly cause: GapCause;
}

export function schemaOf(members: Readonly<Record<string, Argument | NestedBlock>>): BlockSchema {
  return { members: new Map(Object.entries(members)) };
}

export function partialSchema(members: Parameters<typeof schemaOf>[0]): BlockSchema {
  return { ...schemaOf(members), partial: true };
}

/** A block that only tunes the provider, such as `timeouts`. */
export const TUNING: NestedBlock = { schema: { members: new Map(), partial: true } };

const UNSET = nullValue(ANY);

/** An argument's value, which is null when it is not set. */
export function argumentOf(values: Mapping, name: string): HclValue {
  return values.entries.get(name) ?? UNSET;
}
