// Preloaded into a warm-up run. V8 compiles functions when they are first called, so a cache made at
// the end holds what a typical run needs, and does not grow with the rest of the bundle.
const { writeFileSync } = require("node:fs");
const v8 = require("node:v8");

// V8 takes a cache only under the flags that it was saved with, and a run loads it before setting any.
v8.setFlagsFromString = () => {};

process.on("exit", () => {
  const { script, cacheFile } = require.cache[process.argv[1]].exports;
  writeFileSync(cacheFile, script.createCachedData());
});
