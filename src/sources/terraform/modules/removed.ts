// `removed` blocks. They hold whether or not their module has instances, so they are read, not evaluated.
import type { LetGo } from "../../../core/lifecycle.ts";
import { LIMITS } from "../../../core/limits.ts";
import { forgotten } from "../resources/lifecycle.ts";
import { holdsObjects, resourceType } from "../resources/resource-types.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import { pastLimit } from "../../../languages/hcl/values/errors.ts";
import { plainCallee } from "./calls.ts";
import { addressOf, blocksOfType, type Configuration } from "./configuration.ts";
import { lifecycleArgument } from "./lifecycle.ts";
import type { Run } from "./run.ts";
import { staticPath } from "./static.ts";

/** What a module, and those below it, remove without destroying. `prefix` is the module's own address. */
export function removedFrom(run: Run, start: Configuration, prefix: string): LetGo[] {
  const known = new Map<Configuration, readonly string[]>();
  function addressesIn(configuration: Configuration): readonly string[] {
    const earlier = known.get(configuration);
    if (earlier) return earlier;
    // A module that calls itself is reported when it is evaluated.
    known.set(configuration, []);
    let addresses = ownAddresses(configuration);
    for (const block of configuration.blocks.values()) {
      const callee = block.type === "module" ? plainCallee(run, configuration, block) : undefined;
      const below = callee ? addressesIn(callee) : [];
      if (below.length > 0) addresses = addresses.concat(below.map((each) => `${addressOf(block)}.${each}`));
      if (addresses.length > LIMITS.terraformInstances) throw tooMany(block);
    }
    known.set(configuration, addresses);
    return addresses;
  }
  return addressesIn(start).flatMap((address) => {
    const [typeName = ""] = address.split(".").slice(-2);
    const type = resourceType(typeName);
    return typeName === "module" || holdsObjects(type) ? [forgotten(prefix + address, type.kind)] : [];
  });
}

function tooMany(block: Block): Error {
  const message = `this root module removes more than the limit of ${LIMITS.terraformInstances} resources`;
  return pastLimit(message, "split it into several root modules", block);
}

function ownAddresses({ bodies }: Configuration): string[] {
  const blocks = (type: string): Block[] => [...bodies.values()].flatMap((body) => blocksOfType(body, type));
  const addresses = new Set(
    blocks("removed").flatMap((block) => (destroys(block) ? [] : addressAt(block, "from"))),
  );
  // An object may last have been applied under an earlier name.
  for (const address of addresses) {
    for (const move of blocks("moved").filter((block) => addressAt(block, "to")[0] === address))
      addressAt(move, "from").forEach((earlier) => addresses.add(earlier));
  }
  return [...addresses];
}

/** OpenTofu forgets unless it is told to destroy. */
function destroys(block: Block): boolean {
  const destroy = lifecycleArgument(block, "destroy");
  return destroy?.kind === "literal" && destroy.value.kind === "bool" && destroy.value.value;
}

function addressAt({ body }: Block, name: string): string[] {
  const path = staticPath(body.attributes.get(name)?.expression)?.filter((step) => typeof step === "string");
  return path ? [path.slice(path[0] === "resource" ? 1 : 0).join(".")] : [];
}
