/** The names that Terraform or OpenTofu would load. Both pass over hidden files. */
export const TERRAFORM_FILE = /^[^.].*\.(tf|tofu)(\.json)?$/s;

export const VARIABLE_FILE = /\.tfvars(\.json)?$/;

export function isTerraformFile(name: string): boolean {
  return TERRAFORM_FILE.test(name);
}
