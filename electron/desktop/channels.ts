import type { Returned } from '#shared/api/index.ts';
import type { Push } from '#shared/push.ts';

export const CALL = 'coppice:call';
export const LISTENING = 'coppice:listening';
export const DELIVERY = 'coppice:delivery';

/** Answers travel with the pushes, not as replies to `invoke`: only one channel keeps its order. */
export type Delivery<Value = unknown> = { pushes: Push[] } | { callId: string; returned: Returned<Value> };
