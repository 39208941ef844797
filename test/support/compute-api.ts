// A strict stand-in for the firewalls collection of Compute Engine, on loopback. It follows the v1 discovery
// document and replies recorded from the real API, and shares no code with the client that it tests.
import { once } from "node:events";
import { createServer } from "node:http";
import { isIP, type AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const TOKEN = "loopback-token";
const LINK = "https://www.googleapis.com/compute/v1/";
const LISTS = [
  "allowed",
  "denied",
  "sourceRanges",
  "destinationRanges",
  "sourceTags",
  "targetTags",
  "sourceServiceAccounts",
  "targetServiceAccounts",
];
const TYPES = {
  name: "string",
  network: "string",
  description: "string",
  direction: "string",
  priority: "number",
  disabled: "boolean",
  logConfig: "object",
};
const PARAMETERS = {
  list: ["maxResults", "pageToken"],
  insert: ["requestId"],
  patch: ["requestId"],
  delete: ["requestId"],
};

export interface Fault {
  /** `get`, `list`, `insert`, `patch`, `delete` or `wait`. */
  readonly on: string;
  readonly times?: number;
  /** An HTTP error and its reason. */
  readonly reply?: readonly [number, string];
  /** The write is accepted, and its operation ends with this status and code. */
  readonly operation?: readonly [number, string];
  /** The write is accepted, and the connection is cut before the answer. */
  readonly cut?: boolean;
  /** The operation succeeds, but this field keeps its value. */
  readonly ignore?: string;
  /** The write takes effect, but its operation stays RUNNING until this resolves. A `get` is not answered till then. */
  readonly until?: Promise<unknown>;
}

class Refusal extends Error {
  status: number;
  reason: string;

  constructor(status: number, reason: string, message = `The request failed with ${reason}`) {
    super(message);
    [this.status, this.reason] = [status, reason];
  }
}

function invalidUnless(condition: unknown, field: string) {
  if (!condition) throw new Refusal(400, "invalid", `Invalid value for field 'resource.${field}'`);
}

function mergePatch(target, patch) {
  if (patch === null || typeof patch !== "object" || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = mergePatch(result[key], value);
  }
  return result;
}

function checkBody(body) {
  for (const [key, value] of Object.entries(body))
    invalidUnless(
      value === null || (LISTS.includes(key) ? Array.isArray(value) : typeof value === TYPES[key]),
      key,
    );
  invalidUnless(body.logConfig?.enable || body.logConfig?.metadata === undefined, "logConfig.metadata");
}

function checkRule(rule) {
  invalidUnless(/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(rule.name), "name");
  invalidUnless(!rule.allowed !== !rule.denied, "allowed");
  invalidUnless(rule.priority >= 0 && rule.priority <= 65_535, "priority");
  invalidUnless(
    !((rule.sourceTags ?? rule.targetTags) && (rule.sourceServiceAccounts ?? rule.targetServiceAccounts)),
    "targetTags",
  );
  invalidUnless(
    rule.direction === "INGRESS" || !(rule.sourceTags ?? rule.sourceServiceAccounts),
    "sourceTags",
  );
  for (const { IPProtocol, ports, ...rest } of rule.allowed ?? rule.denied) {
    invalidUnless(
      /^(tcp|udp|icmp|esp|ah|sctp|ipip|all|\d+)$/i.test(IPProtocol) && Object.keys(rest).length === 0,
      "IPProtocol",
    );
    invalidUnless(
      !ports ||
        (/^(tcp|udp|sctp|6|17|132)$/i.test(IPProtocol) && ports.every((port) => /^\d+(-\d+)?$/.test(port))),
      "ports",
    );
  }
  const families = new Set(
    [rule.sourceRanges ?? [], rule.destinationRanges ?? []].flat().map((range) => isIP(range.split("/")[0])),
  );
  invalidUnless(families.size <= 1 && !families.has(0), "sourceRanges");
}

const shortened = (range: string) =>
  range.replace(/^[^/]*:[^/]*/, (address) => new URL(`http://[${address}]`).hostname.slice(1, -1));

/** As the server keeps it: defaults filled in, no empty list, a whole URL, short IPv6 and lower-case protocols. */
function stored(project: string, written) {
  const rule = { description: "", priority: 1000, direction: "INGRESS", disabled: false, ...written };
  for (const key of LISTS) if (!rule[key]?.length) delete rule[key];
  if (rule.direction === "EGRESS") rule.destinationRanges ??= ["0.0.0.0/0"];
  else if (!rule.sourceTags && !rule.sourceServiceAccounts) rule.sourceRanges ??= ["0.0.0.0/0"];
  checkRule(rule);
  for (const key of ["sourceRanges", "destinationRanges"].filter((each) => rule[each]))
    rule[key] = rule[key].map(shortened);
  const action = rule.allowed ? "allowed" : "denied";
  return {
    id: "1234567890",
    creationTimestamp: "2024-01-02T03:04:05.678-07:00",
    ...rule,
    [action]: rule[action].map((entry) => ({ ...entry, IPProtocol: entry.IPProtocol.toLowerCase() })),
    network: `${LINK}projects/${project}/global/networks/${(rule.network ?? "default").split("/").at(-1)}`,
    logConfig: rule.logConfig?.enable
      ? { metadata: "INCLUDE_ALL_METADATA", ...rule.logConfig }
      : { enable: false },
    selfLink: `${LINK}projects/${project}/global/firewalls/${rule.name}`,
    kind: "compute#firewall",
  };
}

export async function startComputeApi() {
  const rules = new Map();
  const calls: { name: string; project: string; requestId: string | null; query: string; body }[] = [];
  const faults: (Fault & { project: string; left: number })[] = [];
  const operations = new Map<string, { advance(): object }>();
  const byRequestId = new Map<string, object>();

  function existing(project: string, name: string) {
    const rule = rules.get(`${project}/${name}`);
    if (rule) return rule;
    throw new Refusal(
      404,
      "notFound",
      `The resource 'projects/${project}/global/firewalls/${name}' was not found`,
    );
  }

  function list(project: string, query: URLSearchParams) {
    const [size, from] = [Number(query.get("maxResults") ?? 500), Number(atob(query.get("pageToken") ?? ""))];
    invalidUnless(size <= 500, "maxResults");
    const all = [...rules.keys()]
      .filter((key) => key.startsWith(`${project}/`))
      .toSorted((a, b) => a.localeCompare(b));
    const items = all.slice(from, from + size).map((key) => rules.get(key));
    const nextPageToken = from + size < all.length ? btoa(String(from + size)) : undefined;
    return { kind: "compute#firewallList", items: items.length > 0 ? items : undefined, nextPageToken };
  }

  function changed({ name: method, project, body }, name: string, fault?: Fault) {
    if (method === "delete") return void existing(project, name);
    checkBody(body);
    if (method === "insert") {
      if (rules.has(`${project}/${name}`)) throw new Refusal(409, "alreadyExists");
      invalidUnless(
        !body.network?.includes("projects/") || body.network.includes(`projects/${project}/`),
        "network",
      );
      return stored(project, body);
    }
    const before = existing(project, name);
    const after = stored(
      project,
      mergePatch(before, { ...body, ...(fault?.ignore && { [fault.ignore]: before[fault.ignore] }) }),
    );
    for (const key of ["name", "network", "direction"]) invalidUnless(after[key] === before[key], key);
    invalidUnless(!after.allowed === !before.allowed, "allowed");
    return after;
  }

  /** A write takes effect only at the second `wait`: the first returns at once, as the real one may. */
  function write(call, name: string, fault?: Fault) {
    const { requestId, project } = call;
    invalidUnless(
      requestId === null ||
        (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(requestId) && /[1-9a-f]/.test(requestId)),
      "requestId",
    );
    if (byRequestId.has(requestId)) return byRequestId.get(requestId);
    const rule = changed(call, name, fault);
    const operation = {
      kind: "compute#operation",
      name: `operation-${operations.size}`,
      operationType: call.name,
      status: "RUNNING",
    };
    let [waits, isHeld] = [0, fault?.until !== undefined];
    void fault?.until?.then(() => (isHeld = false));
    const advance = () => {
      if (++waits === 1) return operation;
      const [httpErrorStatusCode, code] = fault?.operation ?? [];
      if (code)
        return {
          ...operation,
          status: "DONE",
          httpErrorStatusCode,
          error: { errors: [{ code, message: "It failed." }] },
        };
      if (waits === 2 && rule) rules.set(`${project}/${name}`, rule);
      else if (waits === 2) rules.delete(`${project}/${name}`);
      return { ...operation, status: isHeld ? "RUNNING" : "DONE" };
    };
    operations.set(operation.name, { advance });
    if (requestId) byRequestId.set(requestId, operation);
    return operation;
  }

  async function answer(request) {
    const { pathname, searchParams: query } = new URL(request.url, "http://127.0.0.1");
    const [, project = "", collection, id = "", verb = ""] =
      /^\/compute\/v1\/projects\/([^/]+)\/global\/(\w+)(?:\/([^/]+))?(\/wait)?$/.exec(pathname) ?? [];
    const name = {
      "GET firewalls": "list",
      "POST firewalls": "insert",
      "GET firewalls/ID": "get",
      "PATCH firewalls/ID": "patch",
      "DELETE firewalls/ID": "delete",
      "POST operations/ID/wait": "wait",
    }[`${request.method} ${collection}${id && "/ID"}${verb}`];
    if (!name) throw new Refusal(400, "badRequest");
    if (request.headers.authorization !== `Bearer ${TOKEN}`) throw new Refusal(401, "authError");
    for (const key of query.keys()) invalidUnless(PARAMETERS[name]?.includes(key), key);
    const body = request.headers["content-type"] === "application/json" ? await json(request) : undefined;
    const call = {
      name,
      project,
      requestId: query.get("requestId"),
      query: String(query),
      body,
    };
    calls.push(call);
    const fault = faults.find((each) => each.project === project && each.on === name && each.left-- > 0);
    if (fault?.reply) throw new Refusal(...fault.reply);
    if (name === "list") return list(project, query);
    if (name === "get") return Promise.resolve(fault?.until).then(() => existing(project, id));
    if (name === "wait") return operations.get(id)!.advance();
    const operation = write(call, id || call.body.name, fault);
    if (fault?.cut) request.socket.destroy();
    return operation;
  }

  const server = createServer((request, response) => {
    const send = (status: number, body: unknown) =>
      void response
        .writeHead(status, { "content-type": "application/json; charset=UTF-8" })
        .end(JSON.stringify(body));
    answer(request).then(
      (body) => send(200, body),
      ({ status = 400, reason = "parseError", message }) =>
        send(status, { error: { code: status, message, errors: [{ message, domain: "global", reason }] } }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** One project's part of the API, so that tests can share a server. */
    project: (project: string) => ({
      rule: (name: string) => rules.get(`${project}/${name}`),
      /** Creates or changes a rule behind the client's back. */
      put: (rule) =>
        void rules.set(
          `${project}/${rule.name}`,
          stored(project, mergePatch(rules.get(`${project}/${rule.name}`), rule)),
        ),
      remove: (name: string) => rules.delete(`${project}/${name}`),
      calls: (...names: string[]) =>
        calls.filter((call) => call.project === project && (names.length === 0 || names.includes(call.name))),
      fail: (fault: Fault) => void faults.push({ ...fault, project, left: fault.times ?? 1 }),
      recover: () => faults.filter((fault) => fault.project === project).forEach((fault) => (fault.left = 0)),
    }),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
