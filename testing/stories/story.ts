// Plays one seed: steps of up to three moves that overlap, with the promises checked after each.
import { setTimeout as sleep } from 'node:timers/promises';
import { isActive } from '#shared/status.ts';
import { say } from '../scripted-model.ts';
import { type Mishap, Refusal } from './engine-process.ts';
import { type Action, actions, clearCard, replies, rewind } from './moves.ts';
import { cardsOf, deadCards, doneTooEarly, fallenTotals, falseBadges, linesLost, unrest } from './promises.ts';
import { FILES, makeWorld, type World } from './world.ts';

const STEPS = 12;
/** How long nothing at all may happen before the story is taken to be stuck. */
const STUCK_MS = 30_000;

function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

function choose<Move>({ dice }: World, moves: [weight: number, move: Move][]) {
  return dice.pick(moves.flatMap(([weight, move]) => Array<Move>(weight).fill(move)));
}

/** Reads the sessions through the first engine, which is started again if it has died. */
async function look(world: World) {
  for (;;) {
    if (world.engines[1]?.alive === false) world.engines.pop();
    if (!world.engines[0].alive) world.engines[0] = world.start();
    const sessions = await world.engines[0].call('sessions.list', {}).catch(ignoreRefusal);
    if (sessions) return void Object.assign(world, { sessions });
  }
}

/** Waits until `problems` finds none, and fails with them once nothing moves any more. */
async function until(world: World, problems: () => string[]) {
  for (let effects = -1, since = 0; ; await sleep(10)) {
    await look(world);
    world.broken.push(...world.trees.splice(0).flatMap(doneTooEarly));
    const found = world.broken.length > 0 ? world.broken : problems();
    if (found.length === 0) return;
    if (effects !== world.effects) [effects, since] = [world.effects, Date.now()];
    if (found === world.broken || Date.now() - since > STUCK_MS) throw new Error(found.join('\n'));
  }
}

function reply(world: World) {
  const waiting = [...world.asking].sort(([, a], [, b]) => a.who.localeCompare(b.who));
  const [response, asked] = world.dice.pick(waiting);
  const [says, answer] = choose(world, replies(world, asked));
  world.story.push(`  ${asked.who} ${says}`);
  world.asking.delete(response);
  answer(response);
}

async function act(world: World, { says, about, look }: Action) {
  const { dice, story, sessions } = world;
  const running = sessions.some(({ treeId, status }) => treeId === about?.treeId && isActive(status));
  // Only the process that runs a tree can act on it, so the other is tried just now and then.
  const engines = running && !dice.oneIn(5) ? [world.engines.at(about.elsewhere ? -1 : 0)] : world.engines;
  const clicked = Array.from({ length: dice.oneIn(3) ? 2 : 1 }, () => dice.pick(engines));
  const line = story.push(`  person, in ${clicked.map((one) => world.engines.indexOf(one))}: ${says}`) - 1;
  const note = (error: unknown) => {
    ignoreRefusal(error);
    story[line] += ` (${error.message})`;
  };
  const click = await Promise.resolve(look(clicked[0].call)).catch(note);
  if (click) await Promise.all(clicked.map((engine) => click(engine.call).catch(note)));
}

/** Has a save or a kill strike in the middle of whatever an engine does next. Returns what makes sure that it has. */
async function planMishap(world: World, kind: Mishap['kind']) {
  const { dice } = world;
  const engine = dice.pick(world.engines);
  const [after, file, line] = [dice.below(dice.pick([6, 15, 50])), dice.pick(FILES), `mine ${world.next()}`];
  const what = kind === 'kill' ? 'a kill' : `a save of "${line}" to ${file}`;
  world.story.push(`  ${what} after ${after} effects of ${world.engines.indexOf(engine)}`);
  await engine.order({ kind: 'plan', after, mishap: { kind, path: world.path(file), text: `${line}\n` } });
  return async () => {
    await engine.order({ kind: 'strike' }).catch(ignoreRefusal);
    if (kind === 'save') world.lines.set(line, file);
    world.unseen = true;
  };
}

/** Makes one move, and returns a way to wait for what it set off. */
function move(world: World, pending: Set<unknown>, action?: Action) {
  if (!action && world.asking.size > 0 && !world.dice.oneIn(3)) return reply(world);
  const acting = act(world, action ?? choose(world, actions(world))())
    .catch((error) => world.broken.push(error.stack))
    .finally(() => pending.delete(acting));
  pending.add(acting);
}

async function checkPromises(world: World) {
  // As each window does when it opens or gets the focus back, which is also when it sees what the other has written.
  world.unseen ||= world.engines.length > 1;
  for (const { id: sessionId } of world.unseen ? world.sessions.filter(({ checks }) => checks && !checks.stale) : []) {
    for (const engine of world.engines) await engine.call('checks.verify', { sessionId }).catch(ignoreRefusal);
  }
  world.unseen = false;
  await until(world, () => {
    const broken = [...linesLost(world), ...doneTooEarly(world.sessions), ...fallenTotals(world), ...world.model.flaws];
    world.broken.push(...broken);
    const moving = [...broken, ...unrest(world)];
    return moving.length > 0 ? moving : [...falseBadges(world), ...deadCards(world)];
  });
}

async function step(world: World, only?: Action) {
  const { dice, story } = world;
  const pending = new Set();
  const busy = () => (pending.size > 0 ? ['A click has had no answer.'] : unrest(world));
  const mishap = only
    ? undefined
    : choose(world, [
        [10, undefined],
        [5, 'save'],
        [1, 'kill'],
      ]);
  const strike = mishap && (await planMishap(world, mishap));
  move(world, pending, only);
  for (let more = only ? 0 : dice.below(3); more > 0; more--) {
    const due = world.effects + dice.below(dice.pick([3, 30]));
    await until(world, () => (world.effects >= due ? [] : busy()));
    move(world, pending);
  }
  await until(world, busy);
  await strike?.();
  await until(world, busy);
  await checkPromises(world);
  story.push(world.sessions.map(({ title, status }) => `${title}: ${status.kind}`).join(', '));
}

/** Lets every agent finish and clears every card, after which nothing may be left. */
async function finish(world: World) {
  const [first, second] = world.engines;
  world.story.push('The end.');
  await second?.order({ kind: 'close' }).catch(ignoreRefusal);
  await second?.kill();
  await until(world, () =>
    world.sessions.flatMap(({ title, elsewhere }) => (elsewhere ? `${title} has a dead owner.` : [])),
  );
  await checkPromises(world);
  for (let round = 0; round < 60; round++) {
    const [card] = cardsOf(world.sessions);
    const left = world.sessions.filter(({ status, commands }) => isActive(status) || commands);
    if (card) await step(world, clearCard(world, card));
    else if (left.length === 0) return;
    for (const { id: sessionId, commands } of left) {
      await first.call('sessions.resume', { sessionId }).catch(ignoreRefusal);
      for (const { id } of commands ?? [])
        await first.call('commands.stop', { sessionId, callId: id }).catch(ignoreRefusal);
    }
    for (const [response] of world.asking) say(`Answer ${world.next()}.`)(response);
    world.asking.clear();
    await checkPromises(world);
  }
  throw new Error('The sessions never end, or their cards keep coming back.');
}

export async function playStory(host: string, seed: number) {
  const world = await makeWorld(host, seed);
  const secondAt = world.dice.below(2 * STEPS);
  try {
    for (let at = 0; at < STEPS; at++) {
      if (at === secondAt) world.engines.push(world.start());
      await step(world);
    }
    await finish(world);
    // A line of the person's that was taken for an agent's goes only now.
    for (const { id: sessionId, title } of world.sessions.filter(({ parentId }) => !parentId))
      await step(world, { says: `rewinds ${title}`, look: (call) => rewind(call, { sessionId }) });
  } catch (error) {
    error.message += `\nThe story, whose files are kept in ${world.root}:\n${world.story.join('\n')}`;
    throw error;
  } finally {
    await world.end();
  }
  world.remove();
}
