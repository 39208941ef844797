import { combine, factsOf, rendered, type Fact, type Rendered } from "../../model/rendered.ts";

/** Firewall rules from Terraform and from listings, with their own mistakes and gaps. */
interface CloudRules extends Fact {
  readonly kind: "cloud-rules";
}

/** Makes facts of everything, so that none of it is sent to a cluster. */
export function asCloud({ facts = [], ...own }: Rendered): Rendered {
  return rendered({ facts: [{ kind: "cloud-rules", ...own }, ...facts] });
}

/** Undefined for a source that has nothing to do with such rules. */
export function cloudOf(source: Rendered): Rendered | undefined {
  const parts = factsOf<CloudRules>("cloud-rules", [source]);
  return parts.length > 0 ? combine(parts) : undefined;
}
