import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge, Returned } from '#shared/api/index.ts';
import { ARTIFACT_SCHEME } from '#shared/artifacts.ts';
import type { Push } from '#shared/push.ts';
import { CALL, DELIVERY, type Delivery, LISTENING } from './desktop/channels.ts';

const listeners = new Set<(pushes: Push[]) => void>();
const awaited = new Map<string, (returned: Returned<never>) => void>();

ipcRenderer.on(DELIVERY, (_event, delivery: Delivery<never>) => {
  if ('pushes' in delivery) {
    for (const listener of listeners) listener(delivery.pushes);
    return;
  }
  awaited.get(delivery.callId)?.(delivery.returned);
  awaited.delete(delivery.callId);
});

const bridge: Bridge = {
  call: (name, input) =>
    new Promise((resolve) => {
      // Random, so that an answer to the page before a reload matches no call of this one.
      const callId = crypto.randomUUID();
      ipcRenderer.send(CALL, { callId, name, input });
      awaited.set(callId, resolve);
    }),
  subscribe(listener): () => void {
    listeners.add(listener);
    ipcRenderer.send(LISTENING);
    return () => void listeners.delete(listener);
  },
  artifacts: `${ARTIFACT_SCHEME}://document`,
};

contextBridge.exposeInMainWorld('coppice', bridge);
