import { create } from 'zustand';
import type { Opened } from '#shared/transcript-rows.ts';

/** A place in a transcript: `offset` pixels into the row `key`, which shows the event at `index`. */
export interface Position {
  key: string;
  index: number;
  offset: number;
}

/** Where each session was left. One that is not listed follows its end. */
export const positions = new Map<string, Position>();

const NOTHING: Opened = {};
const useAllOpened = create<Record<string, Opened>>(() => ({}));

export function useOpened<Value>(sessionId: string, pick: (opened: Opened) => Value): Value {
  return useAllOpened((all) => pick(all[sessionId] ?? NOTHING));
}

export function setOpened(sessionId: string, keys: readonly string[], open: boolean): void {
  const changes = Object.fromEntries(keys.map((key) => [key, open]));
  useAllOpened.setState((all) => ({ [sessionId]: { ...all[sessionId], ...changes } }));
}

/** The key under which an entry's long output is shown whole. */
export function wholeKey(entryKey: string): string {
  return `whole:${entryKey}`;
}
