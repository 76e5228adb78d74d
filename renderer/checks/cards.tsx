import { Check, FlaskConical, GitMerge, Minus, ShieldCheck, ShieldX, Wrench, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describeLanding,
  describeProof,
  describeTests,
  isLanded,
  type LandingResult,
  PROOF_WORDS,
} from '#shared/landing.ts';
import type { CardProps } from '../feature.ts';
import { review } from '../review/banners.tsx';
import { Ticks } from '../review/ticks.tsx';
import { useSessionValue } from '../state/sessions.ts';
import { CardFrame } from '../transcript/card-frame.tsx';
import { FailureOutput } from '../transcript/failure-output.tsx';
import { Button } from '../ui/button.tsx';
import styles from './cards.module.css';
import { proveTests } from './prove-tests.ts';

export function ChecksCard({ card, sessionId }: CardProps<'checks'>): ReactNode {
  const { runs, tests, tree, reused, provable } = card;
  const unproven = useSessionValue(sessionId, ({ checks }) => checks?.tree === tree && !checks.stale && !checks.proof);
  const failure = runs.find(({ passed }) => !passed);
  const label = failure ? 'Checks failed' : 'Checks passed';
  const heading = (
    <>
      {failure ? <ShieldX size={15} /> : <ShieldCheck size={15} className={styles.good} />}
      {label}
      <span className={styles.aside} title="A hash of the files that were checked">
        {reused && 'from an earlier run on '}version {tree.slice(0, 8)}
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
      {failure?.environment && (
        <div className={styles.line}>
          <Wrench size={14} />
          <span>{failure.environment} That is not the agent’s doing, so it was not asked to fix it.</span>
        </div>
      )}
      {failure && <FailureOutput {...failure} />}
      {tests.length > 0 && (
        <div className={styles.line}>
          <FlaskConical size={14} className={styles.flag} />
          <span>Tests changed: {describeTests(tests)}</span>
        </div>
      )}
      {provable && unproven && (
        <Button size="small" icon={FlaskConical} className={styles.action} onPress={() => proveTests(sessionId)}>
          Try the new tests on the old code
        </Button>
      )}
    </CardFrame>
  );
}

export function ProofCard({ card: { proof } }: CardProps<'proof'>): ReactNode {
  const label = PROOF_WORDS[proof.kind];
  const heading = (
    <>
      <FlaskConical size={15} className={proof.kind === 'fail' ? styles.good : styles.flag} />
      {label}
    </>
  );
  return (
    <CardFrame label={label} heading={heading}>
      <div className={styles.line}>
        <p>
          <Ticks text={describeProof(proof)} />
        </p>
      </div>
      {proof.kind !== 'pass' && proof.failure && <FailureOutput {...proof.failure} />}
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
            {verdict.kind === 'broke' && <FailureOutput {...verdict.failure} />}
          </div>
        </div>
      ))}
    </CardFrame>
  );
}
