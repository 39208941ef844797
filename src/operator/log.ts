import { pino, type DestinationStream, type Logger } from "pino";

export type { Logger };

/** One JSON object a line. Log a caught error as `{ error }`. */
export function createLogger(level: string, destination: DestinationStream): Logger {
  return pino(
    {
      level,
      base: undefined,
      messageKey: "message",
      errorKey: "error",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }), log: withoutErrorObjects },
      serializers: { error: (value: unknown) => value },
    },
    destination,
  );
}

/** An error's other properties can hold the request that failed, with its credentials and body. */
function withoutErrorObjects(fields: Record<string, unknown>): Record<string, unknown> {
  const text = JSON.stringify(fields, function (this: Record<string, unknown>, name, converted: unknown) {
    // `converted` has been through the error's own toJSON.
    const value = this[name];
    if (value instanceof Error) return value.message;
    if (name === "error" && typeof value === "object") return "unknown error";
    return typeof converted === "bigint" ? String(converted) : converted;
  });
  return JSON.parse(text) as Record<string, unknown>;
}
