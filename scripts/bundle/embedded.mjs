// `import text from "embedded:./FILE"` gives a browser script or a style sheet, bundled, as a string.
import { build } from "esbuild";
import { dirname, resolve } from "node:path";

const PREFIX = /^embedded:/;

async function bundleForBrowser(file) {
  const { outputFiles } = await build({
    entryPoints: [file],
    bundle: true,
    format: "iife",
    target: ["chrome111", "firefox121", "safari16.4"],
    minify: true,
    write: false,
  });
  return outputFiles[0].text;
}

const fileOf = (specifier, importer) => resolve(dirname(importer), specifier.replace(PREFIX, ""));

export const embeddedForEsbuild = {
  name: "embedded",
  setup(esbuild) {
    esbuild.onResolve({ filter: PREFIX }, ({ path, importer }) => ({
      path: fileOf(path, importer),
      namespace: "embedded",
    }));
    esbuild.onLoad({ filter: /./, namespace: "embedded" }, async ({ path }) => ({
      contents: await bundleForBrowser(path),
      loader: "text",
    }));
  },
};

const VIRTUAL = "\0embedded:";

// The id ends in .js, or Vite would take a style sheet's text for CSS of its own to process.
export const embeddedForVitest = {
  name: "embedded",
  enforce: "pre",
  resolveId: (specifier, importer) =>
    PREFIX.test(specifier) ? `${VIRTUAL}${fileOf(specifier, importer)}.js` : undefined,
  async load(id) {
    if (!id.startsWith(VIRTUAL)) return undefined;
    const file = id.slice(VIRTUAL.length, -".js".length);
    return `export default ${JSON.stringify(await bundleForBrowser(file))};`;
  },
};
