// What a browser and the server say to each other: the IPC table, as JSON over a WebSocket.
import { z } from 'zod';
import type { Returned } from './api/index.ts';
import type { Push } from './push.ts';

export const PAIR_PATH = '/pair';
export const SOCKET_PATH = '/socket';
export const ARTIFACTS_PATH = '/artifacts';

/** A pairing link ends in `#pair=CODE`. Nothing that only fetches the link, such as a chat's preview, uses it up. */
export const PAIR_KEY = 'pair';

/** A page offers three subprotocols: this, its credential and its own id. A browser can set no other header. */
export const PROTOCOL = 'coppice';

export const CLOSE_UNPAIRED = 4401;
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/** The server says something at least this often, so that a page can tell a dead connection from a quiet one. */
export const HEARTBEAT_MS = 10_000;

export const fromPageSchema = z.union([
  z.object({ callId: z.int(), name: z.string(), input: z.unknown() }),
  /** The page has that call's answer, and will not ask again. */
  z.object({ heard: z.int() }),
]);
export type FromPage = z.infer<typeof fromPageSchema>;

export type ToPage =
  /** Comes first. Only a server that `remembers` the page can be asked a call again without doing it twice. */
  | { hello: { remembers: boolean; version: string } }
  | { pushes: Push[] }
  | { callId: number; returned: Returned<unknown> };
