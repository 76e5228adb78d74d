import type { desktopMethods } from '#shared/api/desktop.ts';
import type { Bridge, MethodName, Returned } from '#shared/api/index.ts';
import type { Handlers } from '#shared/api/method.ts';
import { messageOf } from '#shared/errors.ts';
import { checkedLink } from '#shared/links.ts';
import type { Push } from '#shared/push.ts';
import { ARTIFACTS_PATH } from '#shared/wire.ts';
import { toast } from '../ui/toast.tsx';
import { Connection } from './connection.ts';
import { askForFolder } from './folder-dialog.tsx';
import { findCredential } from './pairing.tsx';

/** What a browser does in place of the desktop. */
const STAND_INS: Partial<Handlers<typeof desktopMethods>> = {
  'desktop.pickFolder': askForFolder,
  'desktop.copy': ({ text }) => navigator.clipboard.writeText(text),
  'desktop.openLink': ({ url }) => void window.open(checkedLink(url), '_blank', 'noreferrer'),
  'desktop.reveal': async ({ path }) => {
    await navigator.clipboard.writeText(path);
    toast(`Copied its path on the server: ${path}`);
  },
  'desktop.saveFile': ({ name, content }) => {
    const href = URL.createObjectURL(new Blob([content]));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    URL.revokeObjectURL(href);
    return name;
  },
};

export function browserBridge(): Bridge {
  const listeners = new Set<(pushes: Push[]) => void>();
  const connection = new Connection((pushes) => {
    for (const listener of listeners) listener(pushes);
  });
  void findCredential().then((credential) => credential && connection.open(credential));
  document.head.append(Object.assign(document.createElement('link'), { rel: 'manifest', href: '/app.webmanifest' }));

  async function call(name: MethodName, input: unknown): Promise<Returned<unknown>> {
    const standIns: Partial<Record<MethodName, (input: never) => unknown>> = STAND_INS;
    const standIn = standIns[name];
    if (!standIn) return connection.call(name, input);
    try {
      return { ok: true, value: await standIn(input as never) };
    } catch (error) {
      return { ok: false, kind: 'failed', message: messageOf(error) };
    }
  }

  return {
    // The table ties each name to its answer, which JSON does not carry.
    call: call as Bridge['call'],
    subscribe(listener): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    artifacts: `${ARTIFACTS_PATH}/${connection.pageId}`,
  };
}
