/** Whether Terraform or OpenTofu would load a file of this name. Both pass over hidden files. */
export function isTerraformFile(name: string): boolean {
  return /^[^.].*\.(tf|tofu)(\.json)?$/s.test(name);
}
