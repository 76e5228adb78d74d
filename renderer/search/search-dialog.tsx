import { type ReactNode, useDeferredValue, useState } from 'react';
import type { SearchHit } from '#shared/api/records.ts';
import { useCall } from '../state/query.ts';
import { usePathTitles } from '../state/sessions.ts';
import { closeOverlay, openSession } from '../state/view.ts';
import { Age } from '../ui/age.tsx';
import { Picker, PickerRow } from '../ui/picker.tsx';
import styles from './search.module.css';

const MAX_QUERY_CHARS = 500;
const SOURCES: Record<SearchHit['source'], string> = {
  message: 'Message',
  reply: 'Reply',
  result: 'Tool output',
  title: 'Title',
};

function Hit({ sessionId, source, at, snippet }: SearchHit): ReactNode {
  const titles = usePathTitles(sessionId);
  return (
    <>
      <PickerRow
        hint={
          <span>
            {SOURCES[source]} · <Age at={at} />
          </span>
        }
      >
        {titles.at(-1)}{' '}
        {titles.length > 1 && <span className={styles.place}>in {titles.slice(0, -1).join(' › ')}</span>}
      </PickerRow>
      <p className={styles.snippet}>
        {snippet.map(({ text, hit }, position) => (hit ? <mark key={position}>{text}</mark> : text))}
      </p>
    </>
  );
}

export function SearchDialog(): ReactNode {
  const [typed, setTyped] = useState('');
  const query = useDeferredValue(typed.trim().slice(0, MAX_QUERY_CHARS));
  const { data, error, isFetching } = useCall('records.search', query ? { query } : undefined, {
    keepPrevious: true,
    staleTime: 0,
  });
  const outcome = error?.message ?? (isFetching ? 'Searching…' : `Nothing matches “${query}”.`);
  return (
    <Picker
      label="Search everything"
      placeholder="Search everything…"
      items={(query && data) || []}
      keyOf={({ sessionId, index }) => `${sessionId} ${index}`}
      onQuery={setTyped}
      empty={query ? outcome : 'Finds words in the titles, messages, replies, edits and tool output of every session.'}
      onPick={({ sessionId, index, snippet, source }) =>
        openSession(sessionId, source === 'title' ? {} : { index, text: snippet.find(({ hit }) => hit)?.text })
      }
      onClose={closeOverlay}
    >
      {(hit) => <Hit {...hit} />}
    </Picker>
  );
}
