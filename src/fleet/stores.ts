import { resolve } from "node:path";
import { readStore, type Store } from "../domain/secrets/store.ts";
import type { Fleet } from "./model.ts";

const read = new WeakMap<Fleet, readonly Store[]>();

/** The `pass` stores among the sources, read once. */
export function storesOf(fleet: Fleet): readonly Store[] {
  const stores =
    read.get(fleet) ??
    fleet.roots
      .filter(({ kind, status }) => kind === "pass-store" && status !== "failed")
      .map(({ path, context }) => readStore(resolve(context.cwd, path), context.files));
  read.set(fleet, stores);
  return stores;
}
