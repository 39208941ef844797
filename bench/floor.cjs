// The yardstick: reads each YAML file below a folder and writes its documents out again, nothing more.
const { readdirSync, readFileSync } = require("node:fs");
const path = require("node:path");
const { dump, loadAll } = require("js-yaml");

const [folder] = process.argv.slice(2);
let output = "";
for (const name of readdirSync(folder, { recursive: true })) {
  if (![".yaml", ".yml"].includes(path.extname(name))) continue;
  for (const document of loadAll(readFileSync(path.join(folder, name), "utf8"))) {
    output += `---\n${dump(document, { noRefs: true, lineWidth: -1 })}`;
  }
}
process.stdout.write(output);
