import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EntryOf } from '#shared/transcript.ts';
import { callLabel } from '#shared/transcript-steps.ts';
import { useSessionValue } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { classes } from '../ui/classes.ts';
import { StatusIcon } from '../ui/status-icon.tsx';
import { STATUS_WORDS, shownState, statusDetail } from '../ui/status-words.ts';
import styles from './line.module.css';
import { Line } from './line.tsx';

/** A delegation, drawn as the child is now. */
export function ChildLink({ entry, childId }: { entry: EntryOf<'call'>; childId: string }): ReactNode {
  const child = useSessionValue(childId, ({ title, agent, status, checks, createdAt, external }) => ({
    title,
    agent,
    kind: shownState({ status, checks }),
    detail: statusDetail(status),
    // An external agent tells of its own subagent before the call that starts it.
    followUp: createdAt < entry.at && !external?.nested,
  }));
  if (!child)
    return <Line icon={<GitFork size={13} />} text={callLabel(entry, 'ok')} facts="not in this tree any more" />;
  const state = child.detail || (child.kind === 'done' ? '' : STATUS_WORDS[child.kind]);
  return (
    <div className={styles.line}>
      <button type="button" className={styles.head} onClick={(event) => openSession(childId, { beside: event.altKey })}>
        <StatusIcon kind={child.kind} />
        <span className={classes('truncate', styles.child)}>{child.title}</span>
        <span className={classes('truncate', styles.doing)}>
          {[child.followUp ? 'follow-up' : child.agent, state].filter(Boolean).join(' · ')}
        </span>
      </button>
    </div>
  );
}
