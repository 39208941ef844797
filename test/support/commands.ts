import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

interface RunOptions {
  cwd: string;
  input?: string;
  env?: Record<string, string | undefined>;
}

export const built = (name: string) => fileURLToPath(new URL(`../../dist/${name}.cjs`, import.meta.url));

export function run(program: string, args: string[], { cwd, input = "", env = {} }: RunOptions) {
  const options = { cwd, input, env: { ...process.env, ...env }, maxBuffer: 2 ** 28, timeout: 60_000 };
  const { status, stdout, stderr, error } = spawnSync(program, args, { ...options, encoding: "utf8" });
  if (error && status === null) throw error;
  return { status, stdout, stderr };
}

export const fleetward = (args: string[], options: RunOptions) =>
  run(process.execPath, [built("fleetward"), ...args], options);

export const policyGenerator = (args: string[], options: RunOptions) =>
  run(process.execPath, [built("policy-generator"), ...args], options);
