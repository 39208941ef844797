#!/usr/bin/env node
// Runs NAME.code.js from beside this NAME.cjs, with the compiled code that bundling left for this Node.
"use strict";
const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const stem = __filename.slice(0, -".cjs".length);
const filename = `${stem}.code.js`;
// Another Node finds no cache and compiles as usual. Nothing is ever written at run time.
const cacheFile = `${stem}.${process.version}-${process.platform}-${process.arch}.cache`;
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });

// For the bundler, which saves the cache after a run.
module.exports = { script, cacheFile };

script.runInThisContext()(require, {
  dirname: __dirname,
  filename: __filename,
  get url() {
    return require("node:url").pathToFileURL(__filename).href;
  },
});
