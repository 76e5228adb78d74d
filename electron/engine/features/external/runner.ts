import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { THINKING } from '#shared/status.ts';
import type { Run } from '../../sessions/run.ts';
import { Exited } from './agent-process.ts';
import { amendLink, Connection } from './connection.ts';
import { isRestricted } from './controls.ts';
import { UNKNOWN_AGENT } from './dialects.ts';
import type { ExternalDeps } from './feature.ts';
import type { Attempt, Worker } from './groups.ts';
import { programOf } from './link.ts';
import { carryOn, GO_ON_WITHOUT } from './prompts.ts';
import { Shares } from './shares.ts';
import { markIfUnpriced, pauseIfSpent, warnOnce } from './spending.ts';
import { endOrphan } from './subagents.ts';
import { Turn, type TurnEnd } from './turn.ts';

/** A rule refuses with nobody looking, so an agent that only tries again must not be asked for ever. */
const MAX_GIVE_UPS = 3;

async function waitUntilUnpaused(deps: ExternalDeps, run: Run): Promise<void> {
  do {
    await run.proceed();
    pauseIfSpent(deps, run);
  } while (deps.pauses.of(run.session.treeId));
}

/** Gives the agent the person's choices and our mode, and says on the session what is still out of our hands. */
async function prepare(deps: ExternalDeps, run: Run, { controls, dialect, link }: Connection): Promise<void> {
  await controls.applyChoices(run);
  await controls.holdMode(run, dialect);
  const { mode, model } = controls;
  const chosen = controls.chosenMode(run);
  const unasked = chosen ? `what its own mode "${chosen}" allows` : (mode ? dialect : UNKNOWN_AGENT).unasked;
  const limits = `Your mode and rules cannot stop ${unasked}.`;
  amendLink(deps.store, run.session.id, {
    limits,
    model: model && (model.values.find(({ value }) => value === model.current)?.label ?? model.current),
    plan: link.account?.kind === 'account' ? link.account.label : undefined,
    ended: undefined,
  });
  if (dialect === UNKNOWN_AGENT ? run.mode === 'plan' : isRestricted(run)) warnOnce(deps, run, limits);
}

/** Only a lead is expected to delegate, so a child's session is spared this. */
function warnIfNotLent(deps: ExternalDeps, run: Run, { lent, dialect }: Connection): void {
  if (!lent || lent.reached || !dialect.whyNoLending || run.session.parentId) return;
  warnOnce(deps, run, `${run.agent.name} cannot start Coppice's subagents here. ${dialect.whyNoLending}`);
}

async function converse(deps: ExternalDeps, run: Run, agent: Connection): Promise<string> {
  const shares = new Shares(deps, run);
  let giveUps = 0;
  async function takeTurn(): Promise<TurnEnd> {
    if (agent.mirror) run.show({ kind: 'working', phase: 'tool', activity: 'Sending its files' });
    await agent.mirror?.exchange();
    run.show(THINKING);
    if (!run.hasMail()) run.post(carryOn(run.conversation));
    return new Turn(deps, run, agent).take();
  }
  try {
    for (;;) {
      await waitUntilUnpaused(deps, run);
      await prepare(deps, run, agent);
      const end = await (agent.ask ? shares.within(agent.ask, takeTurn) : takeTurn());
      if (!end) continue;
      await agent.lent?.settled();
      warnIfNotLent(deps, run, agent);
      if (end.kind === 'broken-off' || run.hasMail()) continue;
      if (end.kind === 'answered') {
        if (end.text) return end.text;
        throw new Fault('It ended its turn without a word.');
      }
      if (++giveUps > MAX_GIVE_UPS) throw new Fault(`It broke off at a refused call ${giveUps} times.`);
      run.post(GO_ON_WITHOUT);
    }
  } finally {
    if (!agent.ask) markIfUnpriced(deps, run);
  }
}

async function takeConnection(deps: ExternalDeps, sessionId: string): Promise<Connection | undefined> {
  const kept = deps.connections.get(sessionId);
  kept?.rest(false);
  if (kept?.link.isOpen) return kept;
  await deps.disconnect(sessionId);
  return undefined;
}

/** The runner of an external agent's sessions. Its process ends with the run unless it has background work, so an idle session costs nothing. */
export async function runExternal(deps: ExternalDeps, run: Run, worker: Worker): Promise<Attempt> {
  const { name, settings } = worker;
  const { connections, secrets } = deps;
  const { id, external } = run.session;
  if (external?.nested) {
    const [followed] = [...connections.values()].flatMap(({ subagents }) => subagents?.follow(run) ?? []);
    return followed ?? endOrphan(run);
  }
  await waitUntilUnpaused(deps, run);
  const kept = await takeConnection(deps, id);
  if (!kept) run.show({ kind: 'working', phase: 'tool', activity: `Starting ${name}` });
  const agent = kept ?? new Connection(deps, id, await programOf(deps, settings, run.session));
  connections.set(id, agent);
  try {
    if (!kept) await agent.open(run, worker);
    const text = await converse(deps, run, agent);
    await agent.mirror?.release(run);
    // Another Coppice answers only once all of its agents have ended.
    if (agent.busy && !agent.ask) agent.rest(true);
    else await deps.disconnect(id);
    return { kind: 'done', text };
  } catch (error) {
    const lost = !agent.link.isOpen;
    // What it did before it failed or was stopped is kept. If that cannot come now, it comes with its next run.
    if (!lost) await agent.mirror?.release(run).catch(rethrowBug);
    await deps.disconnect(id);
    agent.subagents?.takeReports(run);
    // A landing that is under way is finished or stopped, never left behind.
    if (run.signal.aborted) await agent.lent?.settled();
    const cause = secrets.redact(agent.link.explain(messageOf(error)));
    // A machine that was never reached holds nothing to resume.
    const dropped = error instanceof Exited && settings.cwd && run.session.external?.remoteSessionId;
    if (dropped) return { kind: 'interrupted', text: '', cause: `The connection to ${name} dropped. ${cause}`, lost };
    // The process that was cut off holds the session until it notices.
    return { kind: 'failed', text: '', cause, lost: lost || /another Coppice process/i.test(cause) };
  }
}
