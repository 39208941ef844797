// Copied beside an installed package: the library must return what `build -o json` printed.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { build } from "fleetward";

const [path, printed] = process.argv.slice(2);
const objects = await build({ paths: [path] });
assert.notEqual(objects.length, 0);
assert.deepEqual(JSON.parse(JSON.stringify(objects)), JSON.parse(readFileSync(printed, "utf8")));
console.log(`The commands and the library agree on ${objects.length} objects, on Node ${process.version}.`);
