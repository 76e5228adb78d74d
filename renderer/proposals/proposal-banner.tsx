import { ListChecks, ShieldCheck, ShieldX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ChecksTrial, Proposal } from '#shared/api/proposals.ts';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { SessionProps } from '../feature.ts';
import { oncePerClick } from '../review/once.ts';
import { Ticks } from '../review/ticks.tsx';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { FoldedFailure } from '../transcript/failure-output.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Commands } from './commands.tsx';
import styles from './proposals.module.css';
import { setUpChecks } from './set-up-dialog.tsx';

const CONFINED =
  'It ran in the sandbox, without your keys and local servers. If it passes in your terminal, open the port, host or folder that it needs under Settings → Sandbox.';

// One guard for all buttons: by the second click of two, the next banner's is under the pointer.
const once = oncePerClick((action: () => Promise<unknown>) => action());

function accept({ id }: Session, { checks, setup }: Pick<Proposal, 'checks' | 'setup'>): Promise<void> {
  return once(() => act('proposals.accept', { sessionId: id, checks, setup }));
}

function dismiss({ project }: Session): Promise<void> {
  return once(() => act('proposals.dismiss', { project }));
}

function Offer({ session, proposal }: SessionProps & { proposal: Proposal }): ReactNode {
  const actions = (
    <>
      <Button size="small" onPress={() => setUpChecks(session.id)}>
        Edit…
      </Button>
      <Button size="small" variant="primary" onPress={() => accept(session, proposal)}>
        Use these checks
      </Button>
    </>
  );
  return (
    <Banner tone="accent" icon={ListChecks} actions={actions} onDismiss={() => dismiss(session)}>
      <b>Work here goes unchecked.</b> Going by {listOf(proposal.from)}, Coppice could run:
      <Commands {...proposal} />
    </Banner>
  );
}

function describe(trial: Extract<ChecksTrial, { failure: unknown }>): string {
  const command = `\`${trial.failure.command}\``;
  if (trial.kind !== 'failed-in-worktree') {
    const [what, remedy] =
      trial.kind === 'setup-failed'
        ? [`The set-up command ${command} fails, so no worktree can be made.`, 'Change it or leave it out.']
        : [`${command} fails on your files as they are now.`, 'Work cannot pass until that is fixed.'];
    return [what, trial.failure.environment, trial.confined ? CONFINED : remedy].filter(Boolean).join(' ');
  }
  const advice = `A worktree lacks the ignored ${listOf(trial.ignored, 5)}. Name what it needs in .worktreeinclude, or make it with a set-up command.`;
  const lacks = trial.ignored.length > 0 ? [advice] : [];
  return [`${command} passes in your folder, but fails in a worktree.`, ...trial.missing, ...lacks].join(' ');
}

function Trial({ session, trial }: SessionProps & { trial: ChecksTrial }): ReactNode {
  const [open, setOpen] = useState(false);
  if (trial.kind === 'running') {
    const stop = (
      <Button size="small" onPress={() => dismiss(session)}>
        Stop trying
      </Button>
    );
    return (
      <Banner icon={ListChecks} actions={stop}>
        Checks are on. <Ticks text={trial.activity} />…
      </Banner>
    );
  }
  if (trial.kind === 'passed') {
    return (
      <Banner icon={ShieldCheck} onDismiss={() => dismiss(session)}>
        Checks are on, and they pass on your files.
      </Banner>
    );
  }
  const actions = (
    <>
      <Button size="small" onPress={() => setUpChecks(session.id)}>
        Edit…
      </Button>
      <Button size="small" onPress={() => once(() => act('proposals.try', { sessionId: session.id }))}>
        Try again
      </Button>
    </>
  );
  return (
    <Banner tone="danger" icon={ShieldX} actions={actions} onDismiss={() => dismiss(session)}>
      {trial.kind === 'not-tried' ? (
        `Checks are on, but could not be tried. ${trial.why}`
      ) : (
        <>
          <Ticks text={describe(trial)} />
          <div className={styles.failure}>
            <FoldedFailure {...trial.failure} open={open} toggle={() => setOpen(!open)} />
          </div>
        </>
      )}
    </Banner>
  );
}

/** The offer of checks, and then how they did. */
export function ProposalBanner({ session }: SessionProps): ReactNode {
  const view = useCall('proposals.get', { project: session.project }).data;
  if (view?.trial) return <Trial session={session} trial={view.trial} />;
  return view?.offered && <Offer session={session} proposal={view.proposal} />;
}
