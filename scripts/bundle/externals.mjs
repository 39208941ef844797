import { isBuiltin } from "node:module";
import { readProjectJson } from "../project.mjs";

const packageOf = (specifier) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

/** An esbuild plugin that leaves every package but the `bundled` ones in node_modules. */
export function externals(bundled, format) {
  const { dependencies } = readProjectJson("package.json");

  function resolve({ path, kind, namespace }) {
    if (kind === "entry-point" || isBuiltin(path)) return undefined;
    const name = packageOf(path);
    if (!Object.hasOwn(dependencies, name)) {
      return { errors: [{ text: `${name} is used at run time: list it under "dependencies"` }] };
    }
    if (bundled.includes(name)) return undefined;
    return format === "esm" || namespace === "external"
      ? { path, external: true }
      : { path, namespace: "external" };
  }

  // Imported straight from our sources, a package that is an ES module would be taken for CommonJS, and
  // its default export would be the whole module. Seen from this go-between, both kinds come out right.
  function goBetween({ path }) {
    const from = JSON.stringify(path);
    return { contents: `export * from ${from}; export { default } from ${from};` };
  }

  return {
    name: "externals",
    setup(build) {
      build.onResolve({ filter: /^[^./]/ }, resolve);
      build.onLoad({ filter: /./, namespace: "external" }, goBetween);
    },
  };
}
