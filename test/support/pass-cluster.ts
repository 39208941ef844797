import { expect } from "vitest";
import { CHART_PROGRAMS, installChart } from "./chart.ts";
import { startCluster } from "./cluster.ts";
import { fleetward } from "./commands.ts";
import { clientOf, eventually, startOperator } from "./operator.ts";
import { startWorkstation, STORE_PROGRAMS } from "./pass-store.ts";

export const PASS_PROGRAMS = [...CHART_PROGRAMS, ...STORE_PROGRAMS];
export const HOME = "fleetward";
export const PASS_SECRETS = { apiVersion: "secrets.premiscale.com/v1alpha1", plural: "passsecrets" };
export const GRANTS = { apiVersion: "fleetward.dev/v1alpha1", plural: "passsecretgrants" };
export const SECRETS = { apiVersion: "v1", plural: "secrets" };

/** `NAME` is in the operator's namespace; `NAMESPACE/NAME` is elsewhere. */
export function named(key: string) {
  const [name, namespace = HOME] = key.split("/").toReversed();
  return { namespace, name };
}

/** A PassSecret whose Secret, unless `to` says otherwise, has the same name. */
export function passSecret(
  key: string,
  encryptedData: object,
  { to = key, secret = {}, metadata = {}, ...options } = {},
) {
  const managedSecret = { ...secret, metadata: { ...named(to), ...metadata } };
  const spec = { encryptedData, managedSecret, ...options };
  return { apiVersion: PASS_SECRETS.apiVersion, kind: "PassSecret", metadata: named(key), spec };
}

/** A control plane with the chart installed, and a store. Operators run as the chart's service account. */
export async function startPassCluster({ hasChart = true } = {}) {
  const cluster = await startCluster();
  const workstation = startWorkstation();
  const kube = clientOf(cluster.kubeconfig);
  const operators = [];
  const key = workstation.key("operator", { passphrase: "open sesame" });
  const store = workstation.store("store", key.id);
  const values = { passSecret: { git: { url: store.url }, rolloutRestart: true } };
  const release = hasChart ? installChart(cluster, values) : undefined;
  for (const name of ["web", "shop"])
    await kube.create({ apiVersion: "v1", plural: "namespaces" }, { metadata: { name } });
  const env = {
    PASS_GIT_URL: store.url,
    PASS_GPG_KEY: key.secret().toString(),
    PASS_GPG_KEY_ID: key.id,
    PASS_GPG_PASSPHRASE: "open sesame",
    OPERATOR_NAMESPACE: HOME,
    OPERATOR_INTERVAL: "0.3",
    OPERATOR_INITIAL_DELAY: "0",
  };
  const secret = (name: string) => kube.get({ ...SECRETS, ...named(name) });
  const get = (name: string) => kube.get({ ...PASS_SECRETS, ...named(name) });
  const dataOf = async (name: string, encoding: BufferEncoding = "utf8") => {
    const found = await secret(name);
    const entries = Object.entries(found?.data ?? {});
    return (
      found &&
      Object.fromEntries(entries.map(([k, value]) => [k, Buffer.from(value, "base64").toString(encoding)]))
    );
  };
  return {
    cluster,
    workstation,
    kube,
    key,
    store,
    release,
    values,
    env,
    secret,
    get,
    dataOf,
    put: (object) => kube.apply({ ...PASS_SECRETS, ...object.metadata }, object, { force: true }),
    remove: (name: string) => kube.delete({ ...PASS_SECRETS, ...named(name) }),
    putSecret(name: string, stringData: object, { metadata = {}, ...rest } = {}) {
      const object = { metadata: { ...named(name), ...metadata }, stringData, ...rest };
      return kube.create({ ...SECRETS, namespace: named(name).namespace }, object);
    },
    grant: (name: string, spec: object) =>
      kube.apply(
        { ...GRANTS, name },
        { apiVersion: GRANTS.apiVersion, kind: "PassSecretGrant", metadata: { name }, spec },
      ),
    /** Inserts entries with `pass`, and pushes. */
    publish(entries: Record<string, string | Buffer>) {
      for (const [path, value] of Object.entries(entries)) store.insert(path, value);
      return store.push();
    },
    /** Waits for the Ready condition of the current generation to have this reason, and gives it. */
    expectReason: (name: string, reason: string) =>
      eventually(async () => {
        const { metadata, status } = await get(name);
        const ready = status?.conditions.find(({ type }) => type === "Ready");
        const wanted = {
          reason,
          status: reason === "Synced" ? "True" : "False",
          observedGeneration: metadata.generation,
        };
        expect(ready).toMatchObject(wanted);
        return ready;
      }, 30_000),
    expectData: (name: string, data: object | undefined) =>
      eventually(async () => expect(await dataOf(name)).toEqual(data), 30_000),
    expectGone: (name: string) => eventually(async () => expect(await get(name)).toBeUndefined(), 30_000),
    /** Puts an object, and waits for its reason. */
    async sync(object, reason = "Synced") {
      await this.put(object);
      return this.expectReason(`${object.metadata.namespace}/${object.metadata.name}`, reason);
    },
    /** Runs a one-off job of the operator, such as `--dry-run`. */
    task: (flags: string[], variables: Record<string, string> = env, kubeconfig = release?.kubeconfig) =>
      fleetward(["operator", "--controllers=pass-secret", `--kubeconfig=${kubeconfig}`, ...flags], {
        cwd: workstation.home,
        env: variables,
      }),
    async start(more: Record<string, string> = {}, options = {}) {
      const operator = await startOperator({
        kubeconfig: release?.kubeconfig,
        controllers: "pass-secret",
        env: { ...env, ...more },
        ...options,
      });
      operators.push(operator);
      return operator;
    },
    async stop() {
      await Promise.all(operators.map((operator) => operator.stop("SIGKILL").catch(() => {})));
      kube.close();
      workstation.stop();
      await cluster.stop();
    },
  };
}
