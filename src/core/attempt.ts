/** For a parser or a probe whose only way to say no is to throw. Its error is dropped, and may quote a secret. */
export function orUndefined<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
