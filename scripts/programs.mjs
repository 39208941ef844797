// Finds the real programs that tests compare against, and installs those that are missing.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inProject } from "./project.mjs";

const PREFIX = inProject(".tools/programs");
const INSTALLERS = ["micromamba", "mamba", "conda"];

// A server comes with its own client, because a kubectl that is already there may be too old for it.
const KUBERNETES = ["kubernetes-server=1.34", "kubernetes-client=1.34"];

/** For `tofu init -plugin-dir`. conda-forge files every provider under this owner, whoever made it. */
export const PROVIDER_FOLDER = join(PREFIX, "plugins");
export const PROVIDER_OWNER = "registry.terraform.io/hashicorp";

/** The conda-forge packages that provide each program. */
const PACKAGES = {
  actionlint: ["actionlint"],
  etcd: ["etcd"],
  git: ["git"],
  gpg: ["gnupg"],
  helm: ["kubernetes-helm"],
  "kube-apiserver": KUBERNETES,
  "kube-controller-manager": KUBERNETES,
  kubectl: ["kubernetes-client=1.34"],
  kustomize: ["kustomize=5.8.1"],
  openssl: ["openssl"],
  "terraform-provider-kubectl": ["terraform-provider-kubectl=2.1.3"],
  "terraform-provider-kubernetes": ["terraform-provider-kubernetes=3.1.0"],
  tofu: ["opentofu=1.11.5"],
  zsh: ["zsh"],
};

function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function isOnPath(program, path = process.env.PATH ?? "") {
  return path.split(delimiter).some((directory) => isExecutable(join(directory, program)));
}

const providerName = (program) => /^terraform-provider-(.+)/.exec(program)?.[1];

/** OpenTofu does not look for providers on PATH, so only those installed here count. */
export function isInstalled(program, path) {
  const provider = providerName(program);
  return provider ? existsSync(join(PROVIDER_FOLDER, PROVIDER_OWNER, provider)) : isOnPath(program, path);
}

export function howToGet(programs) {
  const install = "install micromamba, mamba or conda and run the tests again";
  if (programs.some(providerName)) return `${install}, to get ${programs.join(", ")}`;
  const installable = programs.every((program) => Object.hasOwn(PACKAGES, program));
  const otherWay = installable ? `, or ${install}` : "";
  return `put ${programs.join(", ")} on PATH${otherWay}`;
}

/** Installs from conda-forge alone, whatever channels the user has configured. */
export function installPackages(prefix, packages) {
  const installer = INSTALLERS.find((name) => isOnPath(name));
  if (!installer) return;
  console.error(`Installing ${packages.join(" ")} from conda-forge into ${prefix}`);
  const verb = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const flags = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const { status } = spawnSync(installer, [verb, ...flags, ...packages], { stdio: ["ignore", 2, 2] });
  if (status !== 0) console.error(`${installer} could not install ${packages.join(" ")}`);
}

/** A PATH with the programs on it, as far as they can be had. */
export function pathWith(programs = Object.keys(PACKAGES)) {
  const path = [join(PREFIX, "bin"), process.env.PATH].join(delimiter);
  const missing = programs.filter((program) => !isInstalled(program, path));
  if (missing.length > 0) installPackages(PREFIX, [...new Set(missing.flatMap((name) => PACKAGES[name]))]);
  return path;
}
