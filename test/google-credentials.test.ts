import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { credentialsFrom } from "../src/adapters/gcp/credentials.ts";
import { folder } from "./support/folder.ts";

afterEach(() => void vi.unstubAllEnvs());

/** The library reads the process's own variables. */
function credentialsIn(key: string) {
  vi.stubEnv("GOOGLE_APPLICATION_CREDENTIALS", join(folder({ "key.json": key }), "key.json"));
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  return credentialsFrom({});
}

test("a token loses its final newline, and a broken one is not quoted", async () => {
  const headers = await credentialsFrom({ GOOGLE_OAUTH_ACCESS_TOKEN: "abc\n" });
  expect(await headers()).toEqual({ authorization: "Bearer abc" });
  await expect(credentialsFrom({ GOOGLE_OAUTH_ACCESS_TOKEN: "one\ntwo" })).rejects.toThrow(
    /^[^\n]*no token has$/,
  );
});

test("a federated identity is exchanged once, for Compute alone, and no project is looked up", async () => {
  const asked = [];
  const server = createServer(async (request, response) => {
    asked.push({ url: request.url, ...Object.fromEntries(new URLSearchParams(await text(request))) });
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ access_token: "exchanged", expires_in: 3600 }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const headers = await credentialsIn(
    JSON.stringify({
      type: "external_account",
      audience: "//iam.example.com/projects/1/locations/global/workloadIdentityPools/pool/providers/cluster",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${origin}/token`,
      cloud_resource_manager_url: `${origin}/projects/`,
      credential_source: { file: join(folder({ token: "of-the-pod" }), "token") },
    }),
  );
  for (let call = 0; call < 2; call++)
    expect(await headers()).toMatchObject({ authorization: "Bearer exchanged" });
  expect(asked).toMatchObject([
    { url: "/token", subject_token: "of-the-pod", scope: "https://www.googleapis.com/auth/compute" },
  ]);
});

test("a key file that is not JSON is not quoted", async () => {
  const headers = await credentialsIn('{"private_key": MARKER}');
  await expect(headers()).rejects.toThrow(/^no Google credentials could be had: they are not valid JSON$/);
});
