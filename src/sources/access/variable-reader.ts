import type { Word } from "../../apis/rbac/access-model.ts";
import { errorAt, warningAt, type Finding, type Problem } from "../../core/finding.ts";
import type { Sourced } from "../../core/origin.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import { childOf, describeType, isList, type Value } from "../../core/value.ts";
import { fieldOf, holdsMap, isFilled, itemsAt } from "./fields.ts";

/** A kind of object in a variable file. */
export interface VariableShape {
  /** For messages: "a rule". */
  readonly noun: string;
  readonly keys: readonly string[];
  /** Hints for the wrong keys that are no slip of the finger. */
  readonly advice?: ReadonlyMap<string, string>;
  /** Whether a wrong key may be meant to narrow the grant, which would be wider without it. */
  readonly narrows?: (key: string, entry: Sourced) => boolean;
}

/** Takes typed values out of variables, converting as Terraform does, and collects the mistakes. */
export class VariableReader {
  readonly findings: Finding[] = [];

  error(at: Sourced<Value>, problem: Problem): void {
    this.findings.push(errorAt(at.origin([]), problem));
  }

  warn(at: Sourced<Value>, problem: Problem): void {
    this.findings.push(warningAt(at.origin([]), problem));
  }

  word(parent: Sourced, key: string): Word | undefined {
    const field = fieldOf(parent, key);
    return field.object === null ? undefined : this.#asWord(field, key);
  }

  words(parent: Sourced, key: string): Word[] {
    return this.#items(parent, key)
      .map((item) => this.#asWord(item, `each item of ${key}`))
      .filter((word) => word !== undefined);
  }

  /** The same without origins, which the many short lists of rules would only pay for. */
  texts(parent: Sourced, key: string): readonly string[] {
    const list = childOf(parent.object, key) ?? [];
    if (isList(list) && list.every((item) => typeof item === "string")) return list;
    return this.words(parent, key).map(({ object }) => object);
  }

  object(parent: Sourced, key: string, shape: VariableShape): Sourced | undefined {
    const field = fieldOf(parent, key);
    return field.object === null ? undefined : this.#asObject(field, shape);
  }

  objects(parent: Sourced, key: string, shape: VariableShape): Sourced[] {
    return this.#items(parent, key)
      .map((item) => this.#asObject(item, shape))
      .filter((entry) => entry !== undefined);
  }

  /** Reports an entry that fills none of the keys. */
  require(entry: Sourced, noun: string, keys: readonly string[], hint?: string): void {
    if (keys.some((key) => isFilled(entry, key))) return;
    const written = keys.find((key) => Object.hasOwn(entry.object, key));
    this.error(written === undefined ? entry : fieldOf(entry, written), {
      rule: "access/missing-field",
      message: `${noun} has no ${keys.join(" or ")}`,
      hint: hint ?? (written === undefined ? `add ${keys.join(" or ")}` : `${written} may not be empty`),
    });
  }

  #items(parent: Sourced, key: string): Sourced<Value>[] {
    const list = childOf(parent.object, key) ?? [];
    if (!isList(list))
      this.#wrongType(fieldOf(parent, key), `${key} must be a list`, `write ${key} = [ ... ]`);
    return itemsAt(parent, key);
  }

  #asWord(field: Sourced<Value>, what: string): Word | undefined {
    const { object, origin } = field;
    if (typeof object !== "object") return { object: String(object), origin };
    this.#wrongType(field, `${what} must be a string`, "write one name, in quotes");
    return undefined;
  }

  #asObject(field: Sourced<Value>, { noun, keys, advice, narrows }: VariableShape): Sourced | undefined {
    if (!holdsMap(field)) {
      const example = keys.map((key) => `${key} = ...`).join(", ");
      this.#wrongType(field, `${noun} must be an object`, `write { ${example} }`);
      return undefined;
    }
    for (const key of Object.keys(field.object).filter((written) => !keys.includes(written))) {
      const lacks = `${noun} has no key ${JSON.stringify(key)}`;
      const hint =
        advice?.get(key) ?? didYouMean(key, keys, `remove it; the keys here are ${keys.join(", ")}`);
      const at = fieldOf(field, key);
      if (narrows?.(key, field))
        this.error(at, {
          rule: "access/unknown-field",
          message: `${lacks}, and without it may grant more`,
          hint,
        });
      else this.warn(at, { rule: "access/dropped-key", message: `${lacks}, so it is dropped`, hint });
    }
    return field;
  }

  #wrongType(field: Sourced<Value>, expectation: string, hint: string): void {
    const message = `${expectation}, but is ${describeType(field.object)}`;
    this.error(field, { rule: "access/wrong-type", message, hint });
  }
}

/** Whether a key holds something, and reads like one that keeps a grant to some names or namespaces. */
export function limitsTo(what: "resource_names" | "namespaces", key: string, entry: Sourced): boolean {
  const words = what === "namespaces" ? /name.?space|^ns$/i : /resource.?name/i;
  return isFilled(entry, key) && (words.test(key) || closest(key, [what]) !== undefined);
}
