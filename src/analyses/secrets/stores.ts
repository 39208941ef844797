import { readStore, type Store } from "../../apis/pass-secret/store.ts";
import { oncePerFleet } from "../../model/rule-group.ts";

/** The `pass` stores among the sources, read once. */
export const storesOf = oncePerFleet(({ roots }): readonly Store[] =>
  roots
    .filter(({ kind, status }) => kind === "pass-store" && status !== "failed")
    .map(({ location, context }) => readStore(location, context.files)),
);
