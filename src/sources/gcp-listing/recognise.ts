/** Cheap enough for every file: the firewall code is loaded only for a text that passes. */
export function mayBeListing(text: string): boolean {
  return /compute#firewall|\bIPProtocol["']?:|"firewallPolicys"/.test(text);
}
