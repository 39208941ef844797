import { ComputeError } from "./errors.ts";

/** Gives the headers that authenticate one call. */
export type GcpCredentials = () => Promise<Readonly<Record<string, string>>>;

const TOKEN = "GOOGLE_OAUTH_ACCESS_TOKEN";

/** A token in the environment skips all discovery: the library is then not even loaded. */
export async function credentialsFrom(
  env: Readonly<Record<string, string | undefined>>,
): Promise<GcpCredentials> {
  const token = env[TOKEN]?.trim();
  if (token) {
    // Node would quote a header that it refuses in its error.
    if (!/^[!-~]+$/.test(token))
      throw new Error(`${TOKEN} holds spaces or other characters that no token has`);
    return async () => ({ authorization: `Bearer ${token}` });
  }
  const { GoogleAuth } = await import("google-auth-library");
  // Each call names its project. Given none, the library looks for one, which can take a further permission.
  const auth = new GoogleAuth({ scopes: "https://www.googleapis.com/auth/compute", projectId: "-" });
  return async () => {
    try {
      return Object.fromEntries(await auth.getRequestHeaders());
    } catch (error) {
      // Only the message: the library's errors carry the request, with its credentials.
      // A parser's message quotes the key, and this one goes into the status of every tenant's objects.
      const why = error instanceof SyntaxError ? "they are not valid JSON" : (error as Error).message;
      throw new ComputeError(`no Google credentials could be had: ${why}`, "other");
    }
  };
}
