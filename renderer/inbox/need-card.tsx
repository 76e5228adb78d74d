import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { Need } from '#shared/needs.ts';
import { Ticks } from '../review/ticks.tsx';
import { attempt } from '../state/act.ts';
import { openSession } from '../state/view.ts';
import { FoldedFailure } from '../transcript/failure-output.tsx';
import { RequestCard } from '../transcript/request-card.tsx';
import { useRequestForm } from '../transcript/request-form.ts';
import { Age } from '../ui/age.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Kbd } from '../ui/kbd.tsx';
import { SessionPath } from '../ui/session-path.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import styles from './inbox.module.css';
import { type QuickAnswer, quickAnswers } from './quick-answers.ts';

const PATHS_SHOWN = 5;

const HALTS = {
  failure: { icon: 'failed', title: 'Failed' },
  interruption: { icon: 'interrupted', title: 'Interrupted' },
  budget: { icon: 'paused', title: 'Out of budget' },
  stuck: { icon: 'done-failing', title: 'Stuck' },
  review: { icon: 'needs-you', title: 'To review' },
} as const;

function Halt({ need }: { need: Exclude<Need, { kind: 'request' }> }): ReactNode {
  const { icon, title } = HALTS[need.kind];
  const [cause = '', ...output] = need.kind === 'stuck' ? need.cause.split('\n') : [];
  const [open, setOpen] = useState(false);
  return (
    <div className={styles.halt}>
      <h2>
        <StatusIcon kind={icon} />
        {title}
      </h2>
      <p>
        {need.kind === 'interruption' ? (
          'Coppice closed, or a connection dropped, during this work. Nothing that was finished is lost.'
        ) : need.kind === 'stuck' ? (
          <Ticks text={cause} />
        ) : (
          need.cause
        )}
      </p>
      {output.length > 0 && <FoldedFailure output={output.join('\n')} open={open} toggle={() => setOpen(!open)} />}
      <div className={styles.actions}>
        {quickAnswers(need).map(({ key, label, run }, position) => (
          <Button key={key} variant={position === 0 ? 'secondary' : 'ghost'} onPress={() => attempt(run)}>
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}

function Paths({ sessionIds }: { sessionIds: string[] }): ReactNode {
  const [all, setAll] = useState(false);
  const shown = all ? sessionIds : sessionIds.slice(0, PATHS_SHOWN);
  return (
    <div className={styles.paths}>
      {shown.map((id) => (
        <SessionPath key={id} sessionId={id} />
      ))}
      {shown.length < sessionIds.length && (
        <button type="button" className={styles.more} onClick={() => setAll(true)}>
          and {sessionIds.length - shown.length} more
        </button>
      )}
    </div>
  );
}

/** The key as the hints write it. A digit or letter is taken by its place on layouts that would type something else. */
function keyOf({ key, code, shiftKey }: KeyboardEvent): string {
  if (code.startsWith('Digit')) return code.slice(-1);
  const name = /^\P{ASCII}$/u.test(key) ? code.replace('Key', '') : key;
  return `${shiftKey ? 'Shift+' : ''}${name.length === 1 ? name.toUpperCase() : name}`;
}

export function NeedCard({ need }: { need: Need }): ReactNode {
  const [sessionId] = need.sessionIds;
  const editing = useRequestForm(need.kind === 'request' ? need.request.id : need.key, []).plan !== undefined;
  // One key would accept the plan as it was proposed, and lose the edits.
  const answers = editing ? [] : quickAnswers(need);
  const keys: QuickAnswer[] = [...answers, { key: 'O', label: 'Open', run: () => openSession(sessionId) }];

  function onKeyDown(event: KeyboardEvent): void {
    // A held key must not go on to answer the next card unread.
    if (event.target !== event.currentTarget || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const chosen = keys.find(({ key }) => key === keyOf(event));
    if (!chosen) return;
    event.preventDefault();
    void attempt(chosen.run);
  }

  return (
    <article
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the card takes the one-key answers.
      tabIndex={0}
      aria-label={need.kind === 'request' ? `Waiting ${need.request.kind}` : HALTS[need.kind].title}
      className={styles.need}
      onKeyDown={onKeyDown}
    >
      <div className={styles.origin}>
        <Paths sessionIds={need.sessionIds} />
        {need.sessionIds.length > 1 && <Badge>{plural(need.sessionIds.length, 'agent')}</Badge>}
        <Age at={need.since} />
      </div>
      {need.kind === 'request' ? (
        <RequestCard request={need.request} requestIds={need.requestIds} sessionId={sessionId} />
      ) : (
        <Halt need={need} />
      )}
      <div className={styles.hints}>
        {keys.map(({ key, label }) => (
          <span key={key}>
            <Kbd shortcut={key} />
            <span className="truncate">{label}</span>
          </span>
        ))}
      </div>
    </article>
  );
}
