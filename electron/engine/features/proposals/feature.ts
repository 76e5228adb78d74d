import which from 'which';
import { z } from 'zod';
import type { ChecksTrial, Proposal, ProposalView } from '#shared/api/proposals.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { Chores } from '../../sessions/chores.ts';
import { ownSession } from '../../sessions/guards.ts';
import type { Store } from '../../store/store.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { ServingFeature } from '../feature.ts';
import type { History } from '../undo/history.ts';
import { Installs } from './installs.ts';
import { propose } from './propose.ts';
import { type TrialDeps, tryChecks } from './trial.ts';

interface Deps extends TrialDeps {
  publish: Publish;
  store: Store;
  programs: Programs;
  history: History;
}

/** Offers a project its checks once work has gone without them, and tries those that the person accepts. */
export function proposalsFeature(deps: Deps): ServingFeature<'proposals'> {
  const { publish, store, config, programs, history } = deps;
  const offers = store.table('check-offers', z.enum(['open', 'declined']));
  /** Like all else here, by project. */
  const trials = new Map<string, ChecksTrial>();
  const chores = new Chores<void>();
  const announce = (): void => publish({ type: 'stale', topic: 'proposals' });
  const installs = new Installs({
    ...deps,
    announce,
    commandFor: async (project) => (await proposalFor(project)).setup,
  });

  async function proposalFor(project: string): Promise<Proposal> {
    const { PATH } = await programs.env();
    return propose(project, (name) => which.sync(name, { path: PATH, nothrow: true }) !== null);
  }

  function offer({ project }: Session): void {
    if (offers.get(project) || config.view(project).settings.checks.length > 0) return;
    offers.put(project, 'open');
    announce();
  }

  async function view({ project }: { project: string }): Promise<ProposalView> {
    const proposal = await proposalFor(project);
    const { settings, grants, trust } = config.view(project);
    // A project that names its own checks needs only trust, which has its own banner.
    const awaitsTrust = trust === 'undecided' && grants.some(({ path }) => path[0] === 'checks');
    const missed = offers.get(project) === 'open' && settings.checks.length === 0 && !awaitsTrust;
    return {
      proposal: { ...proposal, setup: settings.worktrees.setup ?? proposal.setup },
      offered: missed && proposal.checks.length > 0,
      trial: trials.get(project),
    };
  }

  function startTrial(session: Session): void {
    if (trials.get(session.project)?.kind === 'running') return;
    if (config.settings(session.project).checks.length === 0) throw new Fault('This project has no checks.', 'usage');
    const show = (trial: ChecksTrial): void => {
      trials.set(session.project, trial);
      announce();
    };
    const progress = (activity: string): void => show({ kind: 'running', activity });
    progress('Copying your files');
    void chores.run([session.project], (signal) =>
      tryChecks(deps, session, signal, progress).then(show, (error: unknown) => {
        show({ kind: 'not-tried', why: messageOf(error) });
      }),
    );
  }

  history.onChange((session, step) => {
    offer(session);
    installs.note(session, step);
    // "They pass on your files" was said of the files as they were.
    if (session.cwd !== session.project || trials.get(session.project)?.kind !== 'passed') return;
    trials.delete(session.project);
    announce();
  });
  config.onChange(announce);

  return {
    handlers: {
      'proposals.get': view,
      'proposals.accept': ({ sessionId, checks, setup, shared }) => {
        const session = store.get(sessionId);
        const { project } = session;
        if (trials.get(project)?.kind === 'running') {
          const now = config.settings(project);
          // The second click of two.
          if (JSON.stringify([now.checks, now.worktrees.setup]) === JSON.stringify([checks, setup])) return;
          throw new Fault('Other checks are being tried. Stop that first.', 'usage');
        }
        if (shared) {
          config.set(project, ['checks'], checks);
          config.set(project, ['worktrees', 'setup'], setup);
          // They saw every line that they accepted, also one that the file had before.
          config.update(project, ({ typed = [] }) => ({ typed: [...new Set(typed.concat(checks, setup ?? []))] }));
        } else config.update(project, () => ({ own: { checks, setup } }));
        startTrial(session);
      },
      'proposals.try': ({ sessionId }) => startTrial(store.get(sessionId)),
      'proposals.dismiss': async ({ project }) => {
        await chores.stop(project);
        if (!trials.delete(project) && config.view(project).settings.checks.length === 0)
          offers.put(project, 'declined');
        announce();
      },
      'proposals.forget': ({ project }) => config.update(project, () => ({ own: undefined })),
      'proposals.dueInstall': ({ sessionId }) => installs.due(store.get(sessionId)),
      'proposals.install': ({ sessionId }) => installs.install(ownSession(store, sessionId)),
      'proposals.dismissInstall': ({ sessionId }) => installs.dismiss(sessionId),
    },
    beforeRun: ({ session }) => (session.isolation ? offer(session) : undefined),
    onStop: ({ id }) => installs.stop(id),
    close: async () => {
      await Promise.all([chores.stop(), installs.stop()]);
    },
  };
}
