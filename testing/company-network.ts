// A network as a company has it, on loopback: a proxy, and behind it a server whose certificate nobody knows.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, createServer as createSocketServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';

/** Resolves nowhere, so only the proxy leads to it. */
export const INNER_HOST = 'inner.invalid';

export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Joins a socket to a port of this machine. Either side may hang up. */
export function splice(socket: Socket, port: number) {
  pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
}

/** Puts TLS in front of the plain server at `url`. Every tunnel that the proxy is asked for leads there. */
export async function startCompanyNetwork(folder: string, url: string) {
  const [certificate, key] = [join(folder, 'company.pem'), join(folder, 'company.key')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=Company';
  const names = `subjectAltName=DNS:${INNER_HOST},IP:127.0.0.1`;
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-keyout', key, '-out', certificate], {
    stdio: 'pipe',
  });
  const secure = createTlsServer({ cert: readFileSync(certificate), key: readFileSync(key) }, (socket) =>
    splice(socket, Number(new URL(url).port)),
  );
  const securePort = await listen(secure);

  const asked: { target?: string; credentials?: string }[] = [];
  const proxy = createServer((request, response) => {
    asked.push({ target: request.url, credentials: request.headers['proxy-authorization'] });
    response.end('from the proxy');
  }).on('connect', (request, socket: Socket) => {
    asked.push({ target: request.url, credentials: request.headers['proxy-authorization'] });
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, securePort);
  });
  const socks = createSocketServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.of(5, 0));
    const [named] = await once(socket, 'data');
    asked.push({ target: `${named.subarray(5, -2)}:${named.readUInt16BE(named.length - 2)}` });
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    splice(socket, securePort);
  });
  return {
    certificate,
    securePort,
    proxy: `127.0.0.1:${await listen(proxy)}`,
    socks: `socks5://127.0.0.1:${await listen(socks)}`,
    asked,
    close() {
      secure.close();
      socks.close();
      proxy.close().closeAllConnections();
    },
  };
}
