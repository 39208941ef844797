// Real Git servers on 127.0.0.1, for a workstation's repositories.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpsServer } from "node:https";
import { createServer, type AddressInfo, type Server } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../src/adapters/programs.ts";
import type { Workstation } from "./pass-store.ts";

export const SERVER_PROGRAMS = ["openssl", "ssh", "ssh-keygen", "sshd"];

export function sshKey({ exec, home }: Workstation, name: string) {
  const file = join(home, name);
  exec("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", name, "-f", file]);
  return { file, secret: readFileSync(file, "utf8"), public: readFileSync(`${file}.pub`, "utf8") };
}

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** sshd is started for each connection, as by inetd, so none outlasts its client. The key can only fetch `bare`. */
export async function startSshd(workstation: Workstation, bare: string) {
  const [host, client] = [sshKey(workstation, "host-key"), sshKey(workstation, "client-key")];
  const [config, authorized] = ["sshd_config", "authorized_keys"].map((name) => join(workstation.home, name));
  const command = `${findProgram("git", process.env)} upload-pack ${bare}`;
  writeFileSync(authorized, `restrict,command="${command}" ${client.public}`);
  const settings = {
    HostKey: host.file,
    AuthorizedKeysFile: authorized,
    StrictModes: "no",
    AuthenticationMethods: "publickey",
  };
  writeFileSync(
    config,
    Object.entries(settings)
      .map((setting) => `${setting.join(" ")}\n`)
      .join(""),
  );
  // Run by root, Debian's sshd needs the folder that its service would have made.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const sshd = spawn(findProgram("sshd", process.env)!, ["-i", "-q", "-f", config], {
      stdio: [socket, socket, "ignore"],
    });
    sshd.on("exit", () => socket.destroy());
  });
  const port = await listen(server);
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}${bare}`,
    privateKey: client.secret,
    knownHosts: (key = host.public) => `[127.0.0.1]:${port} ${key}`,
    stop: () => void server.close(),
  };
}

/** `git http-backend` behind TLS and a login. Whatever is below /moved redirects to the same server. */
export async function startHttpsGit({ exec, home }: Workstation, login: string) {
  const [key, caFile] = ["https.key", "https.crt"].map((name) => join(home, name));
  const subject = ["-subj", "/CN=git", "-addext", "subjectAltName=IP:127.0.0.1"];
  exec("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    key,
    "-out",
    caFile,
    ...subject,
  ]);
  const server = createHttpsServer(
    { key: readFileSync(key), cert: readFileSync(caFile) },
    async (request, response) => {
      const { pathname, search } = new URL(request.url!, "https://127.0.0.1");
      if (pathname.startsWith("/moved/"))
        return response.writeHead(302, { location: request.url!.slice("/moved".length) }).end();
      if (request.headers.authorization !== `Basic ${btoa(login)}`)
        return response.writeHead(401, { "www-authenticate": "Basic" }).end();
      const output = exec("git", ["http-backend"], Buffer.concat(await request.toArray()), {
        GIT_PROJECT_ROOT: home,
        GIT_HTTP_EXPORT_ALL: "1",
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
      });
      const end = output.indexOf("\r\n\r\n");
      const headers = output
        .subarray(0, end)
        .toString()
        .split("\r\n")
        .flatMap((line) => line.split(": "));
      return response.writeHead(200, headers).end(output.subarray(end + 4));
    },
  );
  return { origin: `https://127.0.0.1:${await listen(server)}`, caFile, stop: () => void server.close() };
}
