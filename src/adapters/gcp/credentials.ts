import { ComputeError } from "./errors.ts";

/** Gives the headers that authenticate one call. */
export type Credentials = () => Promise<Readonly<Record<string, string>>>;

const TOKEN = "GOOGLE_OAUTH_ACCESS_TOKEN";

/** A token in the environment skips all discovery: the library is then not even loaded. */
export async function credentialsFrom(
  env: Readonly<Record<string, string | undefined>>,
): Promise<Credentials> {
  const token = env[TOKEN]?.trim();
  if (token) {
    // Node would quote a header that it refuses in its error.
    if (!/^[!-~]+$/.test(token))
      throw new Error(`${TOKEN} holds spaces or other characters that no token has`);
    return async () => ({ authorization: `Bearer ${token}` });
  }
  const { GoogleAuth } = await import("google-auth-library");
  const auth = new GoogleAuth({ scopes: "https://www.googleapis.com/auth/compute" });
  return async () => {
    try {
      return Object.fromEntries(await auth.getRequestHeaders());
    } catch (error) {
      // Only the message: the library's errors carry the request, with its credentials.
      throw new ComputeError(`no Google credentials could be had: ${(error as Error).message}`, "other");
    }
  };
}
