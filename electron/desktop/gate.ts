import type { IpcMainEvent, WebContents } from 'electron';
import { z } from 'zod';
import type { Returned } from '#shared/api/index.ts';
import { messageOf } from '#shared/errors.ts';
import type { Feed } from '../page/feed.ts';
import { CALL, DELIVERY, type Delivery, LISTENING } from './channels.ts';
import { isAppPage } from './page.ts';

const callSchema = z.object({ callId: z.string(), name: z.string(), input: z.unknown().optional() });

export function deliver(page: WebContents | undefined, delivery: Delivery): void {
  if (page && !page.isDestroyed() && !page.isCrashed()) page.send(DELIVERY, delivery);
}

/** The only way from a page into this process. It hears the window's own top frame and nothing else. */
export function openGate(
  page: WebContents,
  feed: Feed,
  answer: (name: string, input: unknown) => Promise<Returned<unknown>>,
): void {
  const trusted = ({ senderFrame }: IpcMainEvent): boolean =>
    senderFrame?.parent === null && isAppPage(senderFrame.url);

  page.ipc.on(LISTENING, (event) => {
    if (trusted(event)) feed.listen();
  });
  page.ipc.on(CALL, async (event, message) => {
    const call = callSchema.safeParse(message).data;
    if (!call || !trusted(event)) return;
    const { callId } = call;
    const returned = await answer(call.name, call.input);
    // The page must have heard of what a call changed by the time that the call returns.
    feed.flush();
    try {
      deliver(page, { callId, returned });
    } catch (error) {
      deliver(page, { callId, returned: { ok: false, kind: 'failed', message: `${call.name}: ${messageOf(error)}` } });
    }
  });
}
