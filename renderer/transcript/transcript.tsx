import { ArrowDown, MessageSquare } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Virtualizer } from 'virtua';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Verbosity } from '#shared/settings.ts';
import { draftEntries } from '#shared/transcript.ts';
import { type Row, rowsOf } from '#shared/transcript-rows.ts';
import { onSent } from '../composer/drafts.ts';
import { useSessionValue } from '../state/sessions.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { EmptyState, ErrorState, Loading } from '../ui/states.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import type { Feed } from './feed.ts';
import { FindBar } from './find-bar.tsx';
import { typicalHeight } from './row-height.ts';
import { RowView } from './row-view.tsx';
import { type Scope, ScopeContext } from './scope.ts';
import { ScrollKeeper } from './scroll-keeper.ts';
import { Tail } from './tail.tsx';
import styles from './transcript.module.css';
import { useFeed } from './use-feed.ts';
import { useMark } from './use-mark.ts';
import { setOpened, useOpened } from './view-memory.ts';

/** While the end is followed, a longer list is cut back to its last page, so that a long run holds no more memory. */
const MOST_ROWS = 2000;
const ABOVE_MARK_PX = 48;

/** Mount it with the session's id as its key. */
export function Transcript({ sessionId, verbosity }: { sessionId: string; verbosity: Verbosity }): ReactNode {
  const feed = useFeed(sessionId);
  const [keeper] = useState(() => new ScrollKeeper(sessionId, feed));
  const [mark, markEvent] = useMark(sessionId, feed);
  const { first, live, epoch, error } = useStore(
    feed.store,
    useShallow(({ first, live, epoch, error }) => ({ first, live, epoch, error })),
  );
  const rows = useRows(sessionId, feed, verbosity);
  const scope = useMemo(
    (): Scope => ({
      sessionId,
      feed,
      verbosity,
      toggle: (keys, open) => {
        keeper.hold();
        setOpened(sessionId, keys, open);
      },
    }),
    [sessionId, feed, verbosity, keeper],
  );

  const drawn = useRef({ first, epoch, verbosity });
  const prepended = epoch === drawn.current.epoch && first < drawn.current.first;
  useLayoutEffect(() => {
    keeper.setRows(rows);
    if (verbosity !== drawn.current.verbosity) keeper.restore();
    drawn.current = { first, epoch, verbosity };
    if (rows.length > MOST_ROWS && keeper.store.getState().following) void feed.trim();
  }, [keeper, feed, rows, first, epoch, verbosity]);
  useLayoutEffect(() => {
    if (mark) keeper.goTo({ ...mark, offset: -ABOVE_MARK_PX });
  }, [keeper, mark]);
  useEffect(
    () => onSent(sessionId, () => Promise.all([markEvent(undefined), keeper.follow()])),
    [sessionId, keeper, markEvent],
  );

  if (epoch === 0) return error ? <ErrorState error={error} onRetry={keeper.follow} /> : <Loading />;
  const lastPrompt = live && rows.findLast((row) => row.kind === 'entry' && row.entry.kind === 'prompt');
  return (
    <ScopeContext value={scope}>
      <div className={styles.transcript}>
        <FindBar sessionId={sessionId} markEvent={markEvent} />
        {error && (
          <div className={styles.column}>
            <Banner tone="danger" actions={<Button onPress={() => feed.trim()}>Reload</Button>}>
              Part of this transcript could not be loaded: {error}
            </Banner>
          </div>
        )}
        <section
          ref={keeper.scroller}
          aria-label="Transcript"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
          tabIndex={0}
          className={styles.scroller}
          onScroll={keeper.onScroll}
          onWheel={keeper.onWheel}
        >
          <Virtualizer
            key={epoch}
            ref={keeper.list}
            data={rows}
            shift={prepended}
            itemSize={typicalHeight(rows)}
            onResize={keeper.onResize}
            onScrollEnd={keeper.onScrollEnd}
          >
            {(row, at) => (
              <RowView
                key={row.key}
                row={row}
                top={at === 0 && first === 0}
                latest={row === lastPrompt}
                mark={row.key === mark?.key ? mark : undefined}
                keeper={keeper}
              />
            )}
          </Virtualizer>
          {rows.length === 0 && first === 0 && live && <Blank sessionId={sessionId} />}
          {live && <Tail sessionId={sessionId} onResize={keeper.onResize} />}
        </section>
        <ToEnd sessionId={sessionId} keeper={keeper} />
      </div>
    </ScopeContext>
  );
}

function useRows(sessionId: string, feed: Feed, verbosity: Verbosity): Row[] {
  const entries = useStore(feed.store, (state) => state.entries);
  const outline = useStore(feed.store, (state) => state.outline);
  const opened = useOpened(sessionId, (all) => all);
  // The footer tells of the halt that the session is still in.
  const statusSince = useSessionValue(sessionId, (session) => session.statusSince);
  const current = entries.findLast(({ kind }) => kind === 'halt');
  const inFooter = current?.at === statusSince ? current : undefined;
  return useMemo(() => {
    const draft = outline ? draftEntries(outline, feed.store.getState().last) : [];
    return rowsOf([...entries.filter((entry) => entry !== inFooter), ...draft], verbosity, opened);
  }, [feed, entries, outline, inFooter, verbosity, opened]);
}

function Blank({ sessionId }: { sessionId: string }): ReactNode {
  if (!useSessionValue(sessionId, ({ status }) => status.kind === 'idle')) return null;
  return (
    <EmptyState icon={MessageSquare} title="Nothing has been said yet">
      Write the first message below.
    </EmptyState>
  );
}

function ToEnd({ sessionId, keeper }: { sessionId: string; keeper: ScrollKeeper }): ReactNode {
  const following = useStore(keeper.store, (state) => state.following);
  const needed = useSessionValue(sessionId, ({ requests }) => requests.length > 0);
  if (following) return null;
  return (
    <Button size="small" icon={ArrowDown} className={styles.toEnd} onPress={keeper.follow}>
      {needed ? <StatusIcon kind="needs-you" withWord /> : 'Latest'}
    </Button>
  );
}
