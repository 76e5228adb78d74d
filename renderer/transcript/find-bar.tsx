import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '#shared/errors.ts';
import { focusComposer } from '../composer/drafts.ts';
import { useCall } from '../state/query.ts';
import { IconButton } from '../ui/button.tsx';
import { TextField } from '../ui/text-field.tsx';
import styles from './transcript.module.css';
import type { MarkEvent } from './use-mark.ts';

/** Each request is a new object, so that asking again gives the field the focus again. */
const useFinding = create<{ request?: { sessionId: string } }>(() => ({}));

export function startFinding(sessionId: string): void {
  useFinding.setState({ request: { sessionId } });
}

function stopFinding(): void {
  useFinding.setState({ request: undefined });
}

interface FindProps {
  sessionId: string;
  markEvent: MarkEvent;
}

export function FindBar(props: FindProps): ReactNode {
  const { sessionId } = props;
  const request = useFinding(({ request }) => (request?.sessionId === sessionId ? request : undefined));
  useEffect(
    () => () => {
      if (useFinding.getState().request?.sessionId === sessionId) stopFinding();
    },
    [sessionId],
  );
  return request && <Finder {...props} request={request} />;
}

function Finder({ sessionId, markEvent, request }: FindProps & { request: object }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState('');
  const [position, setPosition] = useState(0);
  const asked = query.trim() ? { query, sessionId } : undefined;
  const search = useCall('records.search', asked, { keepPrevious: true, staleTime: 0 });
  const hits = (asked && search.data) || [];
  const at = Math.min(position, hits.length - 1);
  const hit = hits[at];

  useEffect(() => {
    if (!request) return;
    input.current?.focus();
    input.current?.select();
  }, [request]);
  useEffect(() => {
    void markEvent(hit?.index, hit?.snippet.find((part) => part.hit)?.text);
  }, [hit, markEvent]);

  const move = (by: number): void => setPosition((at + by + hits.length) % hits.length || 0);
  function close(): void {
    stopFinding();
    void markEvent(undefined);
    focusComposer(sessionId);
  }
  const count = hit ? `${at + 1} of ${hits.length}` : asked && search.isSuccess ? 'No matches' : '';
  return (
    <search className={styles.find}>
      <TextField
        hideLabel
        label="Find in transcript"
        placeholder="Find in transcript"
        maxLength={500}
        inputRef={input}
        value={query}
        onChange={(text) => {
          setQuery(text);
          setPosition(0);
        }}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === 'Enter') move(event.shiftKey ? -1 : 1);
          else if (event.key === 'Escape') close();
          else event.continuePropagation();
        }}
      />
      <output className="figures truncate">{search.isError ? messageOf(search.error) : count}</output>
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        shortcut="Shift+Enter"
        isDisabled={!hit}
        onPress={() => move(-1)}
      />
      <IconButton icon={ChevronDown} label="Next match" shortcut="Enter" isDisabled={!hit} onPress={() => move(1)} />
      <IconButton icon={X} label="Close find" shortcut="Escape" onPress={close} />
    </search>
  );
}
