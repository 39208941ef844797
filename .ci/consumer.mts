// Type-checked beside an installed package, which has none of our development packages.
import { build } from "fleetward";

export const count: number = (await build({ paths: ["fleet"] })).length;

// @ts-expect-error: this passes unnoticed only if the declarations have decayed to `any`.
await build({ paths: 42 });
