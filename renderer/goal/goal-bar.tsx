import { Target } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Goal } from '#shared/landing.ts';
import { isActive } from '#shared/status.ts';
import type { SessionProps } from '../feature.ts';
import { act } from '../state/act.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import styles from './goal.module.css';

function progressOf({ state, round, check }: Goal, working: boolean): string {
  const rounds = plural(round, 'round');
  switch (state) {
    case 'open':
      return working ? `Round ${round + 1}` : `Open after ${rounds}`;
    case 'paused':
      return `Paused after ${rounds}`;
    case 'met':
      return `Met after ${rounds}${check ? '' : ', unchecked'}`;
    case 'unmet':
      return `Not met after ${rounds}`;
  }
}

export function GoalBar({ session }: SessionProps): ReactNode {
  const { id: sessionId, goal } = session;
  if (!goal) return null;
  const working = goal.state === 'open' && isActive(session.status);
  const button = (label: string, method: 'goal.pause' | 'goal.resume' | 'goal.clear'): ReactNode => (
    <Button
      size="small"
      aria-label={`${label} goal`}
      isDisabled={session.elsewhere}
      onPress={() => act(method, { sessionId })}
    >
      {label}
    </Button>
  );
  const actions = (
    <>
      {working ? button('Pause', 'goal.pause') : goal.state !== 'met' && button('Resume', 'goal.resume')}
      {button('Clear', 'goal.clear')}
    </>
  );
  return (
    <Banner tone={working ? 'accent' : 'neutral'} icon={Target} actions={actions}>
      <p className={styles.text} title={goal.text}>
        {goal.text}
      </p>
      <p className={styles.progress}>
        {progressOf(goal, working)} · {goal.check ? <code>{goal.check}</code> : 'judged by a model'}
      </p>
    </Banner>
  );
}
