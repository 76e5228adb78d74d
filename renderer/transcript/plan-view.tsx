import type { ReactNode } from 'react';
import type { Plan } from '#shared/requests.ts';
import { Markdown } from '../code/markdown.tsx';
import styles from './card.module.css';

export function PlanView({ plan, sessionId }: { plan: Plan; sessionId?: string }): ReactNode {
  const items = (texts: string[]): ReactNode =>
    texts.map((text, at) => (
      <li key={at}>
        <Markdown text={text} sessionId={sessionId} />
      </li>
    ));
  return (
    <>
      <Markdown text={plan.summary} sessionId={sessionId} />
      <ol className={styles.list}>{items(plan.steps)}</ol>
      {plan.risks.length > 0 && (
        <>
          <p className={styles.note}>Risks</p>
          <ul className={styles.list}>{items(plan.risks)}</ul>
        </>
      )}
    </>
  );
}
