/** Cheap enough for every file: the firewall code is loaded only for a text that passes. */
export function mayBeListing(text: string): boolean {
  return /compute#firewall|\bIPProtocol["']?:|"firewallPolicys"/.test(text);
}

export function isSurelyListing(text: string): boolean {
  return /\bkind"?: *"?compute#firewall/.test(text);
}
