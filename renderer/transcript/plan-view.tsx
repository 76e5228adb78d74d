import type { ReactNode } from 'react';
import type { Plan } from '#shared/requests.ts';
import { Markdown } from '../code/markdown.tsx';
import styles from './card.module.css';

const PROGRESS = { pending: 'To do', in_progress: 'In progress', completed: 'Done' };

export function PlanView({ plan, sessionId }: { plan: Plan; sessionId?: string }): ReactNode {
  const items = (texts: string[], progress: Plan['progress'] = []): ReactNode =>
    texts.map((text, at) => (
      <li key={at} data-progress={progress[at]} title={progress[at] && PROGRESS[progress[at]]}>
        <Markdown text={text} sessionId={sessionId} />
      </li>
    ));
  return (
    <>
      <Markdown text={plan.summary} sessionId={sessionId} />
      <ol className={styles.list}>{items(plan.steps, plan.progress)}</ol>
      {plan.risks.length > 0 && (
        <>
          <p className={styles.note}>Risks</p>
          <ul className={styles.list}>{items(plan.risks)}</ul>
        </>
      )}
    </>
  );
}
