import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Fault, rethrowBug } from '#shared/errors.ts';

export interface Granted {
  authorizationCode: string;
  /** Who says that they issued it. */
  iss?: string;
}

export interface RedirectListener {
  url: string;
  state: string;
  granted: Promise<Granted>;
}

/** Listens on loopback, until `signal` aborts, for the browser to bring back an authorization code. */
export async function listenForRedirect(signal: AbortSignal): Promise<RedirectListener> {
  const state = randomUUID();
  const server = createServer();
  await once(server.listen({ port: 0, host: '127.0.0.1', signal }), 'listening', { signal });
  const address = server.address();
  const url = `http://127.0.0.1:${typeof address === 'object' ? address?.port : 0}/callback`;

  const granted = new Promise<Granted>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    server.on('request', (request, response) => {
      const answer = (status: number, text: string): void =>
        void response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' }).end(text);
      const query = new URLSearchParams(request.url?.split('?')[1]);
      // Any page in the browser can send a request here.
      if (query.get('state') !== state) return answer(400, 'This is not the sign-in that Coppice is waiting for.');
      const code = query.get('code');
      const refusal = `The sign-in was refused: ${query.get('error_description') ?? query.get('error') ?? 'no code came'}`;
      answer(200, code ? 'You can close this tab and return to Coppice.' : refusal);
      return code
        ? resolve({ authorizationCode: code, iss: query.get('iss') ?? undefined })
        : reject(new Fault(refusal));
    });
  });
  // A sign-in that fails before the browser opens never waits for the code.
  granted.catch((error: unknown) => error === signal.reason || rethrowBug(error));
  return { url, state, granted };
}
