import type { Store, StoreFact } from "../../apis/pass-secret/store.ts";
import { oncePer } from "../../core/memo.ts";
import type { Fleet } from "../../model/fleet.ts";
import { factsOf } from "../../model/rendered.ts";

/** The `pass` stores among the sources. */
export const storesOf = oncePer(({ roots }: Fleet): readonly Store[] =>
  factsOf<StoreFact>("pass-store", roots).map(({ store }) => store),
);
