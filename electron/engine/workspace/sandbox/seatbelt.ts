// macOS. It has no network namespaces, so commands share the person's loopback, and the person's ports are denied one by one.
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { runToEnd } from '../../base/start-program.ts';
import type { Use } from './layout.ts';
import { listenOnLoopback } from './sockets.ts';
import { SANDBOX_EXEC } from './support.ts';
import type { Confinement, Network, SandboxSystem } from './system.ts';

/** Nothing here opens an app, or reaches the keychain or the clipboard. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read pseudo-tty user-preference-read)
(allow ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|ttys[0-9]+|fd/[0-9]+)$"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.logger") (global-name "com.apple.logd") (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.FSEvents")
  (global-name "com.apple.trustd.agent"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&')}"`;

function rulesFor(path: string, use: Use): string {
  const all = `(subpath ${quoted(path)})`;
  switch (use) {
    case 'write':
      return `(allow file-read* file-write* ${all}) (deny file-write-unlink (literal ${quoted(path)}))`;
    case 'read':
      return `(allow file-read* ${all}) (deny file-write* ${all})`;
    case 'scratch':
      return `(allow file-read* ${all}) (deny file-write* ${all}) (allow file-write* (literal ${quoted(join(path, 'packed-refs.lock'))}))`;
    case 'temp':
    case 'hidden':
    case 'denied':
      // A program must be able to look at each folder on the way to its own.
      return `(deny file-read* file-write* ${all}) (allow file-read-metadata (require-all ${all} (vnode-type DIRECTORY)))`;
  }
}

/** The ports in `lsof -Fgn`'s list on which something other than the session's commands listens. */
function closedPorts(listeners: string, { ports, siblings }: Confinement): number[] {
  const closed = listeners.split(/^p/m).flatMap((lines) => {
    const group = Number(/^g(\d+)$/m.exec(lines)?.[1]);
    return siblings.some(({ pid }) => pid === group) ? [] : (lines.match(/(?<=^n.*:)\d+$/gm) ?? []).map(Number);
  });
  return [...new Set(closed)].filter((port) => !ports.includes(port));
}

/** Of two rules that match, the later one decides. */
export function seatbeltProfile(confinement: Confinement, listeners: string): string {
  const temp = `(subpath ${quoted(join(confinement.folder, 'tmp'))})`;
  return [
    BASE,
    ...closedPorts(listeners, confinement).map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    `(allow network-bind network-inbound (local unix-socket ${temp}))`,
    `(allow network-outbound (remote unix-socket ${temp}))`,
    ...confinement.layout.entries().map(([path, use]) => rulesFor(path, use)),
  ].join('\n');
}

async function listListeners(): Promise<string> {
  const args = ['-nP', '-iTCP', '-sTCP:LISTEN', '-Fgn'];
  const { stdout, stderr } = await runToEnd({ command: '/usr/sbin/lsof', args, env: {} });
  // The proxy listens, so an empty list is a failure.
  if (stdout.length === 0) throw new Fault(`The command was not run: lsof could not list the open ports. ${stderr}`);
  return stdout.toString();
}

export const seatbelt: SandboxSystem = {
  layOut(layout, folder): string {
    layout.set(join(folder, 'tmp'), 'write');
    return join(folder, 'tmp');
  },
  async network(left): Promise<Network> {
    const proxy = createServer();
    if (!(await listenOnLoopback(proxy, left?.proxyPort ?? 0))) await listenOnLoopback(proxy, 0);
    return {
      id: 0,
      proxy,
      wrap: async (confinement) => ({
        keeper: [],
        shell: [SANDBOX_EXEC, '-p', seatbeltProfile(confinement, await listListeners())],
      }),
      openPorts: async () => {},
      servers: async () => [],
      carryIn: (socket) => void socket.destroy(),
      close: () => void proxy.close(),
    };
  },
};
