import { GitCompareArrows, GitMerge, ListChecks, Undo2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { rethrowBug } from '#shared/errors.ts';
import { hasUnlandedWork, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isAtWork } from '#shared/status.ts';
import type { SessionProps } from '../feature.ts';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/query.ts';
import { useSessionValue, useSubtree } from '../state/sessions.ts';
import { openPanel, openSession } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { land } from './actions.ts';
import { redo } from './rewind-dialog.tsx';

interface Pair {
  one: Session;
  otherId: string;
  files: string[];
}

function Collision({ one, otherId, files, children }: Pair & { children?: ReactNode }): ReactNode {
  const other = useSessionValue(otherId, ({ title }) => title);
  const [told, setTold] = useState(false);
  const tell = async (): Promise<void> => setTold(await act('worktrees.tellBoth', { sessionId: one.id, otherId }));
  const actions = (
    <>
      <Button size="small" isDisabled={told} onPress={tell}>
        {told ? 'Told' : 'Tell both'}
      </Button>
      {children}
    </>
  );
  return (
    <Banner tone="danger" icon={GitCompareArrows} actions={actions}>
      <b>{one.title}</b> and <b>{other}</b> collide in {listOf(files, 4)}.
    </Banner>
  );
}

/** The collisions of the session and of everything below it, each pair once. All but the first are folded away. */
export function CollisionBanners({ session }: SessionProps): ReactNode {
  const [open, setOpen] = useState(false);
  const pairs = new Map<string, Pair>();
  for (const one of useSubtree(session.id)) {
    for (const { sessionId: otherId, files } of one.collisions ?? []) {
      const key = [...[one.id, otherId].sort(), ...files].join();
      if (!pairs.has(key)) pairs.set(key, { one, otherId, files });
    }
  }
  return [...pairs].slice(0, open ? undefined : 1).map(([key, pair], at) => (
    <Collision key={key} {...pair}>
      {at === 0 && pairs.size > 1 && (
        <Button size="small" variant="ghost" aria-expanded={open} onPress={() => setOpen(!open)}>
          {open ? 'Fewer' : `${pairs.size - 1} more`}
        </Button>
      )}
    </Collision>
  ));
}

export function review(sessionId: string): void {
  openSession(sessionId);
  openPanel('changes');
}

/** Offers the children's work for landing, and follows a landing of theirs or of the session's own. */
export function LandingBanner({ session }: SessionProps): ReactNode {
  const children = useSubtree(session.id).filter(({ parentId }) => parentId === session.id);
  const landing = [session, ...children].filter(({ worktree }) => worktree?.state === 'landing');
  const progress = landing.find(({ worktree }) => worktree?.progress)?.worktree?.progress;
  // A task lands by itself, unless it waits for a review.
  const ready = children.filter((child) => isReadyToLand(child) && (!child.task || child.task.state === 'review'));
  const [first] = ready;
  if (session.elsewhere) return null;
  if (progress) {
    // Stop must not take the place of the button that was just clicked, or a double click would stop the landing.
    const actions = (
      <>
        <Button size="small" onPress={() => act('worktrees.stopLanding', { sessionId: session.id })}>
          Stop landing
        </Button>
        <Button size="small" variant="primary" isDisabled>
          Landing…
        </Button>
      </>
    );
    return (
      <Banner icon={GitMerge} actions={actions}>
        Landing: {progress}.
      </Banner>
    );
  }
  if (!first || landing.length > 0) return null;
  const actions = (
    <>
      <Button size="small" onPress={() => review(session.id)}>
        Review
      </Button>
      <Button size="small" variant="primary" onPress={() => land(ready.map(({ id }) => id))}>
        {ready.length > 1 ? 'Land all' : 'Land it'}
      </Button>
    </>
  );
  const commented = ready.filter(({ unsentComments }) => unsentComments).length;
  const finished = ready.every(({ status }) => status.kind === 'done') ? 'finished' : 'answered';
  return (
    <Banner icon={GitMerge} actions={actions}>
      {ready.length > 1 ? `${plural(ready.length, 'subagent')} have` : `${first.title} has`} {finished}, and not landed
      yet.{commented > 0 && ` Unsent comments hold ${ready.length > 1 ? commented : 'it'} back.`}
    </Banner>
  );
}

export function isReadyToLand(session: Session): boolean {
  const { status, worktree } = session;
  if (worktree?.unchanged) return false;
  return (
    hasUnlandedWork(session) && (status.kind === 'done' || (status.kind === 'waiting' && status.on === 'commands'))
  );
}

/** A session's own checks show in its status. Those that the person started have only this. */
export function CheckingBanner({ session: { id, checks, status, elsewhere } }: SessionProps): ReactNode {
  if (checks?.state !== 'running' || checks.stale || isAtWork(status) || elsewhere) return null;
  const action = (
    <Button size="small" onPress={() => act('checks.stop', { sessionId: id })}>
      Stop checks
    </Button>
  );
  return (
    <Banner icon={ListChecks} actions={action}>
      Running the checks.
    </Banner>
  );
}

export function RedoBanner({ session }: SessionProps): ReactNode {
  const [hidden, setHidden] = useState<string>();
  const shown = `${session.id} ${session.redo}`;
  if (!session.redo || hidden === shown || isAtWork(session.status)) return null;
  const action = (
    <Button size="small" onPress={() => redo(session.id)}>
      Redo
    </Button>
  );
  return (
    <Banner icon={Undo2} actions={action} onDismiss={() => setHidden(shown)}>
      {session.redo}.
    </Banner>
  );
}

/** The engine cannot see the person's editor, so it looks again when they open a session or come back to the window. */
export function NoticeOutsideEdits({ session: { id, checks, redo: undone } }: SessionProps): ReactNode {
  const stale = checks?.stale;
  // A rewind or a redo may bring back the files that were checked.
  useEffect(() => {
    const verify = (): void => {
      // The session may have been deleted, or its folder moved, since it was drawn.
      if (stale !== undefined) call('checks.verify', { sessionId: id }).catch(rethrowBug);
    };
    const onFocus = (): void => {
      verify();
      void refresh('changes');
    };
    verify();
    window.addEventListener('focus', onFocus);
    return () => window.removeEventListener('focus', onFocus);
  }, [id, stale, undone]);
  return null;
}
