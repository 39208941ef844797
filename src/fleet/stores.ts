import { readStore, type Store } from "../domain/secrets/store.ts";
import { oncePerFleet } from "./check/area.ts";

/** The `pass` stores among the sources, read once. */
export const storesOf = oncePerFleet(({ roots }): readonly Store[] =>
  roots
    .filter(({ kind, status }) => kind === "pass-store" && status !== "failed")
    .map(({ location, context }) => readStore(location, context.files)),
);
