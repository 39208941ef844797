import { readStore, type Store } from "../../apis/pass-secret/store.ts";
import { oncePer } from "../../core/memo.ts";
import type { Fleet } from "../../model/fleet.ts";

/** The `pass` stores among the sources, read once. */
export const storesOf = oncePer(({ roots }: Fleet): readonly Store[] =>
  roots
    .filter(({ kind, status }) => kind === "pass-store" && status !== "failed")
    .map(({ location, context }) => readStore(location, context.files)),
);
