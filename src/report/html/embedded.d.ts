/** A browser script or a style sheet, as text. scripts/bundle/embedded.mjs provides it. */
declare module "embedded:*" {
  const text: string;
  export default text;
}
