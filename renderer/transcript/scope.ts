import { createContext, useContext } from 'react';
import { useStore } from 'zustand';
import type { Verbosity } from '#shared/settings.ts';
import type { EntryOf } from '#shared/transcript.ts';
import type { Feed } from './feed.ts';
import { useOpened } from './view-memory.ts';

/** What every row of one transcript needs. */
export interface Scope {
  sessionId: string;
  feed: Feed;
  verbosity: Verbosity;
  /** Opens or closes something without moving it from under the pointer. */
  toggle(keys: readonly string[], open: boolean): void;
}

export const ScopeContext = createContext<Scope | undefined>(undefined);

export function useScope(): Scope {
  const scope = useContext(ScopeContext);
  if (!scope) throw new Error('A row was drawn outside a transcript.');
  return scope;
}

/** Open as the person left it, or else as `byDefault` says. */
export function useDisclosure(key: string, byDefault = false): [open: boolean, toggle: () => void] {
  const { sessionId, toggle } = useScope();
  const open = useOpened(sessionId, (opened) => opened[key]) ?? byDefault;
  return [open, () => toggle([key], !open)];
}

/** Only the row that calls this for a streaming entry is drawn again for a token. */
export function useText({ kind, streaming, text }: EntryOf<'answer' | 'thought'>): string {
  return useStore(useScope().feed.store, ({ draft }) =>
    streaming && draft ? draft[kind === 'answer' ? 'text' : 'reasoning'] : text,
  );
}
