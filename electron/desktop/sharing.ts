import { DEFAULT_PORT, type deviceMethods, type Sharing } from '#shared/api/devices.ts';
import type { Handlers } from '#shared/api/method.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import { Locks } from '../engine/base/locks.ts';
import type { WebServer } from '../web/server.ts';
import { listDevices, type VisitorDeps } from '../web/visitors.ts';

/** Serves the desktop app's own engine to browsers, for as long as the person has that switched on. */
export function sharingHandlers(deps: VisitorDeps, alert: (text: string) => void): Handlers<typeof deviceMethods> {
  const { devices } = deps;
  const turns = new Locks();
  let server: WebServer | undefined;

  function share({ on, ...sharing }: Sharing & { on: boolean }): Promise<void> {
    const change = async (): Promise<void> => {
      server?.close();
      server = undefined;
      devices.update(() => ({ sharing: { ...sharing, on } }));
      if (on) server = await (await import('../web/server.ts')).startServer(deps, sharing);
    };
    return turns.hold('server', change).finally(deps.onChange);
  }

  async function resume(): Promise<void> {
    const { sharing } = devices.read();
    if (sharing?.on) await share(sharing);
  }
  resume().catch((error: unknown) => alert(`Your devices cannot reach Coppice. ${messageOf(error)}`));

  return {
    'devices.share': share,
    'devices.list': () => ({
      address: server?.address,
      sharing: devices.read().sharing ?? { port: DEFAULT_PORT },
      devices: listDevices(devices, server?.visitors),
    }),
    'devices.invite': () => {
      if (!server) throw new Fault('Switch the server on first.', 'usage');
      return devices.invite(server.address);
    },
    'devices.revoke': ({ id }) => {
      devices.revoke(id);
      server?.visitors.changed();
      deps.onChange?.();
    },
  };
}
