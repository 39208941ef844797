import { randomUUID } from "node:crypto";
import type { RuleTarget } from "../../apis/compute-firewall/manage/target.ts";
import { isMap, listAt, stringAt, type ValueMap } from "../../core/value.ts";
import { polling } from "../backoff.ts";
import { ComputeError, operationError } from "./errors.ts";
import { GcpTransport, type ApiCall, type TransportOptions } from "./transport.ts";

const PAGE_SIZE = "500";
const POLLS = { firstMs: 100, maxMs: 5000, timeoutMs: 600_000 };

/** The `firewalls` collection of Compute Engine. Calls throw a `ComputeError`; writes return when they are done. */
export class FirewallApi {
  readonly #transport: GcpTransport;
  readonly #signal: AbortSignal;

  constructor(options: TransportOptions) {
    this.#transport = new GcpTransport(options);
    this.#signal = options.signal;
  }

  /** Undefined when there is no such rule. */
  get({ project, name }: RuleTarget): Promise<ValueMap | undefined> {
    return this.#transport
      .send({ name: "get", method: "GET", project, path: ["firewalls", name] })
      .catch(unlessMissing);
  }

  async list(project: string): Promise<ValueMap[]> {
    const rules: ValueMap[] = [];
    let pageToken: string | undefined;
    do {
      const query = { maxResults: PAGE_SIZE, ...(pageToken ? { pageToken } : {}) };
      const page = await this.#transport.send({
        name: "list",
        method: "GET",
        project,
        path: ["firewalls"],
        query,
      });
      rules.push(...listAt(page, "items").filter(isMap));
      pageToken = stringAt(page, "nextPageToken");
    } while (pageToken);
    return rules;
  }

  insert({ project }: RuleTarget, body: ValueMap): Promise<void> {
    return this.#write({ name: "insert", method: "POST", project, path: ["firewalls"], body });
  }

  /** A JSON merge patch: fields that the body omits keep their values. */
  patch({ project, name }: RuleTarget, body: ValueMap): Promise<void> {
    return this.#write({ name: "patch", method: "PATCH", project, path: ["firewalls", name], body });
  }

  /** A rule that is gone already is no error. */
  async delete({ project, name }: RuleTarget): Promise<void> {
    await this.#write({ name: "delete", method: "DELETE", project, path: ["firewalls", name] }).catch(
      unlessMissing,
    );
  }

  async #write(call: ApiCall): Promise<void> {
    // The server ignores an id that it has seen, so each attempt needs its own, or a later repair would be lost.
    const started = await this.#transport.send({ ...call, query: { requestId: randomUUID() } });
    const name = stringAt(started, "name") ?? "";
    const finished = (): Promise<ValueMap | undefined> => this.#wait(call.project, name).then(ifDone);
    // `wait` may return at once, with the operation unfinished.
    const operation = ifDone(started) ?? (await polling(finished, POLLS, this.#signal));
    if (!operation) throw new ComputeError(`the operation ${name} has not finished in ten minutes`, "other");
    const error = operationError(operation);
    if (error) throw error;
  }

  async #wait(project: string, name: string): Promise<ValueMap> {
    const call = { name: "wait", method: "POST", project, path: ["operations", name, "wait"] } as const;
    const operation = await this.#transport.send(call).catch(unlessMissing);
    // This 404 is about the operation, and must not pass for one about the rule.
    if (!operation) throw new ComputeError(`the operation ${name} cannot be found`, "other");
    return operation;
  }
}

function ifDone(operation: ValueMap): ValueMap | undefined {
  return operation.status === "DONE" ? operation : undefined;
}

function unlessMissing(error: unknown): undefined {
  if (error instanceof ComputeError && error.failure === "not-found") return undefined;
  throw error;
}
