import type { Bridge, Input, MethodName, Output } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import type { Push } from '#shared/push.ts';
import { browserBridge } from '../browser/bridge.ts';
import { PushPacer } from './push-pacer.ts';

declare global {
  interface Window {
    coppice?: Bridge;
  }
}

export type PushOf<Type extends Push['type']> = Extract<Push, { type: Type }>;

const bridge = window.coppice ?? browserBridge();
const listeners = new Set<(pushes: Push[]) => void>();
const pacer = new PushPacer((pushes) => {
  for (const listener of listeners) listener(pushes);
});
let subscribed = false;

export function putTypingFirst(): void {
  const nextPaint = (): Promise<void> => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  window.addEventListener('input', () => pacer.typed(nextPaint()));
}

/** Rejects with a `Fault` whose message is written for the person. */
export async function call<Name extends MethodName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const returned = await bridge.call(name, input);
  // The caller counts on having heard of what the call changed.
  pacer.flush();
  if (!returned.ok) throw new Fault(returned.message, returned.kind);
  return returned.value;
}

export function artifactUrl({ artifactId, version }: { artifactId: string; version: number }): string {
  return `${bridge.artifacts}/${artifactId}/${version}`;
}

/** Hears a frame's pushes together. Returns the function that ends the subscription. */
export function onPushes(listener: (pushes: Push[]) => void): () => void {
  // Each subscription to the bridge copies every batch across the context boundary, so there is only one.
  if (!subscribed) {
    subscribed = true;
    bridge.subscribe((pushes) => pacer.add(pushes));
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function onPush<Type extends Push['type']>(type: Type, listener: (push: PushOf<Type>) => void): () => void {
  const matches = (push: Push): push is PushOf<Type> => push.type === type;
  return onPushes((pushes) => {
    for (const push of pushes) if (matches(push)) listener(push);
  });
}
