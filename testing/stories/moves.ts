// What can happen in a story. A move returns nothing if it has nothing to act on.
import { hasWorktree } from '#shared/landing.ts';
import type { Need } from '#shared/needs.ts';
import type { Session } from '#shared/session.ts';
import { isActive, isAtWork, isHalted } from '#shared/status.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { edit, landChanges, shell, write } from '../repository.ts';
import { type Answer, type Asked, call, delegate, refuse, say } from '../scripted-model.ts';
import type { EngineProcess } from './engine-process.ts';
import { cardsOf, subtree } from './promises.ts';
import { BUG, CHECK, FILES, type World } from './world.ts';

type Call = EngineProcess['call'];
type Click = (call: Call) => Promise<unknown>;

/** The person looks at the window through `call`, and then clicks: once, twice, or once in each process. */
export interface Action {
  says: string;
  about?: Session;
  look(call: Call): Click | undefined | Promise<Click | undefined>;
}

type Weighted<Move> = [weight: number, move: Move][];

/** What the model can answer. No agent ever touches a line of the person's. */
export function replies({ dice, next, sessions }: World, { who: agent, step }: Asked): Weighted<[string, Answer]> {
  const [file, number, n] = [dice.pick(FILES), 1 + dice.below(9) * 3, next()];
  const text = dice.oneIn(6) ? BUG : 'work';
  const self = sessions.find(({ title }) => title.endsWith(agent));
  const children = sessions.filter(({ parentId }) => parentId && parentId === self?.id);
  const child = children.length > 0 && dice.pick(children);
  const isolated = (name: string) => delegate(name, 'general', { isolation: 'worktree' });
  const spawning = sessions.length > 5 ? 0 : self?.depth ? 1 : 3;
  const insert = (name: string) => `@@\n line ${number}\n+${text} ${n} in ${name}\n line ${number + 1}`;
  const patch = [
    '*** Begin Patch',
    ...FILES.map((name) => `*** Update File: ${name}\n${insert(name)}`),
    '*** End Patch',
  ];
  const unlanded = children.some((one) => hasWorktree(one) && !isActive(one.status));
  return [
    [step % 2 ? 3 : 12, [`edits ${file}`, edit(file, `line ${number}\n`, `line ${number}\n${text} ${n}\n`)]],
    [step % 2 ? 1 : 4, ['patches every file', call(['apply_patch', { patch: patch.join('\n') }])]],
    [2, ['writes a new file', write(`new${n % 2}.txt`, `${text} ${n}\n`)]],
    [2, ['writes by a command', shell(`echo ${text} ${n} > made${n % 2}.txt`)]],
    [1, ['starts a server', call(['shell', { command: 'sleep 300', background: true }])]],
    [spawning, [`starts c${n}`, call(delegate(`c${n}`))]],
    [spawning, [`starts c${n} in a worktree`, call(isolated(`c${n}`))]],
    [spawning, [`starts c${n}a and c${n}b in worktrees`, call(isolated(`c${n}a`), isolated(`c${n}b`))]],
    [child ? 3 : 0, ['waits', call(['wait_agents', {}])]],
    [child ? 1 : 0, [`follows up ${child.title}`, call(delegate('more', 'general', { sessionID: child.id }))]],
    [child ? 1 : 0, [`stops ${child.title}`, call(['stop_agent', { sessionID: child.id }])]],
    [unlanded ? 20 : 0, ['lands', landChanges()]],
    [1, ['asks', call(['ask_user', { question: 'Which?' }])]],
    [1, ['fails', refuse(400, 'Out of luck')]],
    [step % 2 ? 20 : 4, ['answers', say(`Answer ${n}.`)]],
  ];
}

/** One of the card's buttons. Once the engine has taken the click, the card must be gone. */
export function clearCard({ dice, broken, sessions }: World, card: Need): Action {
  const [sessionId] = card.sessionIds;
  const each = (click: (sessionId: string) => Promise<unknown>) => Promise.all(card.sessionIds.map(click));
  const dismiss: Click = (call) => each((sessionId) => call('sessions.update', { sessionId, dismissed: true }));
  const answer =
    (answer): Click =>
    (call) =>
      call('requests.answer', { requestIds: card.requestIds, answer });
  const agree = answer(card.request?.kind === 'question' ? { kind: 'reply', text: 'That.' } : { kind: 'allow' });
  const buttons: Record<Need['kind'], Record<string, Click>> = {
    request: dice.oneIn(5) ? { Deny: answer({ kind: 'deny' }) } : { Yes: agree },
    failure: { Retry: (call) => each((sessionId) => call('sessions.retry', { sessionId })), Dismiss: dismiss },
    interruption: dice.oneIn(5) ? { Dismiss: dismiss } : { Resume: (call) => call('sessions.resume', { sessionId }) },
    budget: {
      Raise: (call) => call('sessions.update', { sessionId, budget: null }),
      Stop: (call) => call('sessions.stop', { sessionId, subtree: true }),
    },
  };
  const [label, click] = dice.pick(Object.entries(buttons[card.kind]));
  const shows = async (call: Call) =>
    cardsOf(await call('sessions.list', {})).some(({ key, since }) => key === card.key && since === card.since);
  const clear: Click = async (call) => {
    if (!(await shows(call))) return;
    await click(call);
    if (await shows(call)) broken.push(`${label} left the ${card.kind} card in place.`);
  };
  return {
    says: `${label} on the ${card.kind} card`,
    about: sessions.find(({ id }) => id === sessionId),
    look: () => clear,
  };
}

/** The person leaves alone what is marked as perhaps not the agent's, and so must never lose a line. */
const certain = <File extends { doubt?: string }>(files: File[]) => files.filter(({ doubt }) => !doubt);

/** Back to the session's first prompt. */
export async function rewind(call: Call, target: { sessionId: string }): Promise<Click> {
  const index = (await call('transcript.prompts', target)).at(-1)?.index ?? 0;
  const files = certain(await call('rewind.preview', { ...target, index }));
  return (call) => call('rewind.apply', { ...target, index, files });
}

export function actions(world: World): Weighted<() => Action> {
  const { dice, sessions, project } = world;
  const roots = sessions.filter(({ parentId }) => !parentId);
  const running = (session: Session) => subtree(sessions, session).some(({ status }) => isActive(status));
  const resting = (session: Session) => !subtree(sessions, session).some(({ status }) => isAtWork(status));
  const worked = (session: Session) => subtree(sessions, session).some(({ usage }) => usage.output > 10);

  /** Mostly aimed at a session that the window offers it for, and now and then at one that it has just ceased to. */
  function on(
    weight: number,
    says: string,
    offered: (session: Session) => unknown,
    look: (call: Call, target: { sessionId: string }, session: Session) => ReturnType<Action['look']>,
  ): Weighted<() => Action>[number] {
    const fitting = sessions.filter(offered);
    const move = (): Action => {
      const session = dice.pick(dice.oneIn(10) ? sessions : fitting);
      return {
        says: `${says} ${session.title}`,
        about: session,
        look: (call) => look(call, { sessionId: session.id }, session),
      };
    };
    return [fitting.length > 0 ? weight : 0, move];
  }

  const button = (weight: number, name, offered: (session: Session) => unknown, more = (_: Session) => ({})) =>
    on(weight, name, offered, (_, target, session) => (call) => call(name, { ...target, ...more(session) }));

  function startRoot(): Action {
    const title = `r${world.next()}`;
    const isolation = dice.oneIn(3) ? 'worktree' : undefined;
    const look: Action['look'] = async (call) => {
      const { id: sessionId } = await call('sessions.create', { project, title, isolation });
      return (call) => call('sessions.send', { sessionId, text: `@${title} Begin.` });
    };
    return { says: `starts ${title}${isolation ? ' in a worktree' : ''}`, look };
  }

  const cards = cardsOf(sessions);
  return [
    [[100, 4, 1][roots.length] ?? 0, startRoot],
    [cards.length > 0 ? 25 : 0, () => clearCard(world, dice.pick(cards))],
    button(world.asking.size > 0 ? 2 : 12, 'sessions.send', Boolean, () => ({ text: 'More.' })),
    button(3, 'sessions.stop', running, () => ({ subtree: dice.oneIn(2) })),
    button(2, 'sessions.retry', ({ status }) => isHalted(status)),
    button(1, 'sessions.wrapUp', running),
    button(1, 'sessions.pause', running),
    button(10, 'sessions.resume', ({ pause }) => pause?.reason === 'person'),
    button(1, 'sessions.delete', ({ parentId }) => parentId),
    button(
      1,
      'sessions.withdraw',
      ({ queued }) => queued[0],
      ({ queued }) => ({ messageId: queued[0]?.id ?? '' }),
    ),
    button(
      3,
      'commands.stop',
      ({ commands }) => commands,
      ({ commands }) => ({ callId: commands?.[0].id ?? '' }),
    ),
    button(
      1,
      'goal.set',
      ({ parentId }) => !parentId,
      () => ({ text: 'No bugs.', check: CHECK }),
    ),
    button(3, 'checks.run', worked),
    button(1, 'checks.stop', worked),
    button(1, 'worktrees.stopLanding', hasWorktree),
    button(1, 'worktrees.discard', (one) => hasWorktree(one) && resting(one)),
    button(8, 'rewind.redo', ({ redo }) => redo),
    on(1, 'caps', running, (_, target, { treeId }) => {
      const tokens = 1 + tokensOf(totalUsage(sessions.filter((one) => one.treeId === treeId)));
      return (call) => call('sessions.update', { ...target, budget: { tokens } });
    }),
    on(
      12,
      'lands',
      (one) => hasWorktree(one) && resting(one),
      (_, { sessionId }, { parentId }) => {
        const siblings = sessions.filter((one) => one.parentId === parentId && hasWorktree(one));
        const sessionIds = dice.oneIn(2) ? [sessionId] : siblings.map(({ id }) => id);
        return (call) => call('worktrees.land', { sessionIds });
      },
    ),
    on(4, 'reverts a change of', worked, async (call, target) => {
      const [file] = certain((await call('changes.list', target)).files);
      const hunk = dice.oneIn(2) ? 0 : undefined;
      return file && ((call) => call('changes.revert', { ...target, file, hunk }));
    }),
    on(6, 'rewinds', (one) => worked(one) && resting(one), rewind),
    on(
      4,
      'commits',
      (one) => !one.parentId && worked(one) && resting(one),
      async (call, target) => {
        const files = certain((await call('changes.list', target)).files);
        return (call) => call('changes.commit', { ...target, files, message: 'Work' });
      },
    ),
  ];
}
