import { Check, FlaskConical, GitMerge, Minus, ShieldCheck, ShieldX, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type CheckRun, describeLanding, describeTests, isLanded, type LandingResult } from '#shared/landing.ts';
import type { CardProps } from '../feature.ts';
import { CardFrame } from '../transcript/card-frame.tsx';
import { review } from './banners.tsx';
import styles from './cards.module.css';
import { Ticks } from './ticks.tsx';

function Output({ run }: { run: CheckRun }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
    <pre className={styles.output} tabIndex={0}>
      {run.output}
    </pre>
  );
}

export function ChecksCard({ card: { runs, tests, tree } }: CardProps<'checks'>): ReactNode {
  const failure = runs.find(({ passed }) => !passed);
  const label = failure ? 'Checks failed' : 'Checks passed';
  const heading = (
    <>
      {failure ? <ShieldX size={15} /> : <ShieldCheck size={15} className={styles.good} />}
      {label}
      <span className={styles.aside} title="A hash of the files that were checked">
        version {tree.slice(0, 8)}
      </span>
    </>
  );
  return (
    <CardFrame label={label} tone={failure && 'danger'} heading={heading}>
      {[...new Map(runs.map((run) => [run.command, run])).values()].map(({ command, passed }) => (
        <div key={command} className={styles.line}>
          {passed ? <Check size={14} className={styles.good} /> : <X size={14} className={styles.bad} />}
          <code>{command}</code>
        </div>
      ))}
      {failure && <Output run={failure} />}
      {tests.length > 0 && (
        <div className={styles.line}>
          <FlaskConical size={14} className={styles.flag} />
          <span>Existing tests were touched: {describeTests(tests)}</span>
        </div>
      )}
    </CardFrame>
  );
}

function ResultIcon({ kind }: Pick<LandingResult, 'kind'>): ReactNode {
  if (kind === 'landed') return <Check size={14} className={styles.good} />;
  return kind === 'empty' ? <Minus size={14} /> : <X size={14} className={styles.bad} />;
}

export function LandingCard({ card: { entries } }: CardProps<'landing'>): ReactNode {
  const landed = entries.filter(isLanded).length;
  const heading = (
    <>
      <GitMerge size={15} />
      Landed {landed} of {entries.length}
    </>
  );
  return (
    <CardFrame label="Landing" heading={heading}>
      {entries.map(({ sessionId, title, verdict }) => (
        <div key={sessionId} className={styles.line}>
          <ResultIcon kind={verdict.kind} />
          <div className={styles.entry}>
            <p>
              <button type="button" className={styles.link} onClick={() => review(sessionId)}>
                {title}
              </button>
              <Ticks text={describeLanding(verdict)} />
            </p>
            {verdict.kind === 'broke' && <Output run={verdict.failure} />}
          </div>
        </div>
      ))}
    </CardFrame>
  );
}
