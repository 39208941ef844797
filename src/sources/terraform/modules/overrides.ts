import type { Block, Body } from "../../../languages/hcl/syntax/ast.ts";

/** The kind of block that a block makes, which for `dynamic "rule"` is `rule`. */
export function typeMadeBy({ type, labels }: Block): string {
  return type === "dynamic" ? (labels[0] ?? type) : type;
}

/** An override replaces arguments, and all the nested blocks of a type. `lifecycle` merges in the same way. */
export function overridden(base: Block, override: Block): Block {
  const lifecycle = ({ blocks }: Body): Block | undefined => blocks.find(({ type }) => type === "lifecycle");
  const earlier = lifecycle(base.body);
  const added = override.body.blocks.map((block) =>
    earlier && block.type === "lifecycle" ? overridden(earlier, block) : block,
  );
  const replaced = new Set([...override.body.attributes.keys(), ...added.map(typeMadeBy)]);
  const attributes = new Map([
    ...[...base.body.attributes].filter(([name]) => !replaced.has(name)),
    ...override.body.attributes,
  ]);
  const blocks = [...base.body.blocks.filter((block) => !replaced.has(typeMadeBy(block))), ...added];
  return { ...base, body: { ...base.body, attributes, blocks } };
}
