// An object of a cluster as a template sees it. Reading a secret value has consequences, so each is watched.
import { isList, isMap, valueAt, type Path, type Value, type ValueMap } from "../../../core/value.ts";
import { unknown } from "../../../languages/go-template/failure.ts";
import { bytesOf } from "../../../languages/go-template/values/bytes.ts";
import { toGoValue } from "../../../languages/go-template/values/data.ts";
import { Dict, Slice, type GoValue } from "../../../languages/go-template/values/value.ts";
import { isWithheld, withoutCredentials } from "../credentials.ts";
import type { PolicyRun } from "./ports.ts";

/** A copy that the template may change. A missing object is a nil map. */
export function objectForTemplate(object: ValueMap | undefined, { traits }: PolicyRun): Dict {
  if (!object) return new Dict(null);
  const markSensitive = (): void => void (traits.isSensitive = true);

  function watcherOf(value: Value, path: Path): (() => void) | undefined {
    if (isWithheld(value)) return withheld;
    const safe = valueAt(withoutCredentials(object ?? {}), ...path);
    return isWithheld(safe ?? null) ? markSensitive : undefined;
  }

  function convert(value: Value, path: Path): GoValue {
    if (isList(value)) return new Slice(value.map((item, index) => convert(item, [...path, index])));
    return isMap(value) ? convertMap(value, path) : toGoValue(value);
  }

  function convertMap(map: ValueMap, path: Path): Dict {
    // A Secret may also sit inside another object, such as a ManifestWork.
    if (map.kind === "Secret" && map.metadata) markSensitive();
    return new Dict(() => {
      const entries = new WatchedEntries();
      for (const [key, item] of Object.entries(map))
        entries.add(bytesOf(key), convert(item, [...path, key]), watcherOf(item, [...path, key]));
      return entries;
    });
  }

  return convertMap(object, []);
}

function withheld(): never {
  throw unknown("it reads a secret value that the snapshot withholds", "run audit against the live cluster");
}

/** Calls an entry's watcher before its value is given out. The keys can be read freely. */
class WatchedEntries extends Map<string, GoValue> {
  readonly #watchers = new Map<string, () => void>();

  add(key: string, value: GoValue, watcher: (() => void) | undefined): void {
    this.set(key, value);
    if (watcher) this.#watchers.set(key, watcher);
  }

  override get(key: string): GoValue {
    this.#watchers.get(key)?.();
    return super.get(key);
  }

  override [Symbol.iterator](): MapIterator<[string, GoValue]> {
    for (const watcher of this.#watchers.values()) watcher();
    return super[Symbol.iterator]();
  }
}
