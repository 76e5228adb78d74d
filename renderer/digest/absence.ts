import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useSessions } from '../state/sessions.ts';

/** This long without a key, a click or a move of the pointer counts as having left. */
const AWAY_MS = 2 * 60_000;
const SAVE_EVERY_MS = 2000;
const SIGNS_OF_LIFE = ['focus', 'keydown', 'pointermove', 'pointerdown', 'wheel'];

interface Absence {
  /** When the person last did anything in the window. */
  seenAt: number;
  /** When the last absence in which anything happened began. */
  leftAt?: number;
  unread: boolean;
}

export const useAbsence = create<Absence>()(
  persist((): Absence => ({ seenAt: Date.now(), unread: false }), { name: 'coppice.absence' }),
);

function notePresence(): void {
  const now = Date.now();
  const { seenAt, unread } = useAbsence.getState();
  const { byId, loaded } = useSessions.getState();
  if (!loaded || now - seenAt < SAVE_EVERY_MS) return;
  // An unread digest keeps its start, so that it covers this absence as well.
  const missed =
    !unread &&
    now - seenAt >= AWAY_MS &&
    [...byId.values()].some(({ updatedAt }) => updatedAt > seenAt + SAVE_EVERY_MS);
  useAbsence.setState(missed ? { seenAt: now, leftAt: seenAt, unread: true } : { seenAt: now });
}

export function followPresence(): () => void {
  const listening = new AbortController();
  for (const type of SIGNS_OF_LIFE)
    window.addEventListener(type, notePresence, { capture: true, passive: true, signal: listening.signal });
  return () => listening.abort();
}
