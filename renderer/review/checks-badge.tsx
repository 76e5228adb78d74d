import {
  CircleDashed,
  FlaskConical,
  FlaskConicalOff,
  GitBranch,
  GitCompareArrows,
  GitMerge,
  History,
  type LucideIcon,
  ShieldCheck,
  ShieldX,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { type ChecksFact, describeTests, hasLanded, listOf, PROOF_WORDS } from '#shared/landing.ts';
import type { SessionProps } from '../feature.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import styles from './panel.module.css';

type BadgeProps = SessionProps & { place: 'tree' | 'header' | 'panel' };

interface Mark {
  icon: LucideIcon;
  tone: Tone;
  word: string;
  /** What stands beside the icon in the tree. */
  short?: string;
  detail?: string;
}

/** Where a title needs the width, the word is only read out and shown on hover. */
function Marked({ icon: Icon, tone, word, short, detail, worded }: Mark & { worded?: boolean }): ReactNode {
  if (worded) {
    return (
      <Badge icon={Icon} tone={tone} title={detail}>
        {word}
      </Badge>
    );
  }
  return (
    <span
      role="img"
      aria-label={word}
      title={detail ? `${word}: ${detail}` : word}
      className={styles.mark}
      data-tone={tone}
    >
      <Icon size={15} />
      {short}
    </span>
  );
}

function markOf({ state, stale, failure, tree }: ChecksFact): Mark {
  if (state === 'running') return { icon: CircleDashed, tone: 'neutral', word: 'Checking', short: 'checking' };
  if (stale)
    return {
      icon: History,
      tone: 'neutral',
      word: 'Checks stale',
      short: 'stale',
      detail: `They ${state}, but files have changed since.`,
    };
  if (failure)
    return {
      icon: ShieldX,
      tone: 'danger',
      word: 'Checks failed',
      short: 'failed',
      detail: `${failure.command}\n${failure.output.slice(0, 600)}`,
    };
  return {
    icon: ShieldCheck,
    tone: 'success',
    word: 'Checks passed',
    short: 'passed',
    detail: `On version ${tree.slice(0, 8)} of the files`,
  };
}

export function ChecksBadge({ session: { checks }, place }: BadgeProps): ReactNode {
  // A run that is stale has been stopped.
  if (!checks || (checks.state === 'running' && checks.stale)) return null;
  return (
    <>
      <Marked {...markOf(checks)} worded={place !== 'tree'} />
      {checks.tests.length > 0 && (
        <Marked
          icon={FlaskConical}
          tone="accent"
          word="Tests changed"
          detail={describeTests(checks.tests)}
          worded={place === 'panel'}
        />
      )}
      {checks.proof?.kind === 'pass' && !checks.stale && (
        <Marked icon={FlaskConicalOff} tone="accent" word={PROOF_WORDS.pass} worded={place === 'panel'} />
      )}
    </>
  );
}

export function WorktreeBadge({ session: { worktree, collisions } }: SessionProps): ReactNode {
  if (!worktree || worktree.state === 'discarded' || (worktree.unchanged && worktree.state === 'landed')) return null;
  if (collisions) {
    const detail = listOf([...new Set(collisions.flatMap(({ files }) => files))]);
    return <Marked icon={GitCompareArrows} tone="danger" word="Collides" short="collides" detail={detail} />;
  }
  if (hasLanded({ worktree })) {
    return (
      <Marked
        icon={GitMerge}
        tone="success"
        word="Landed"
        short="landed"
        detail={worktree.kept ? 'Its worktree is kept.' : undefined}
      />
    );
  }
  const word = worktree.state === 'landing' ? 'Landing' : 'Worktree';
  return <Marked icon={GitBranch} tone="neutral" word={word} detail={worktree.branch} />;
}
