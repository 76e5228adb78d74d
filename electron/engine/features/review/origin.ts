import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { stepTable } from '../undo/history.ts';
import { type ChangesDeps, checkoutOf } from './session-changes.ts';

const MAX_STEPS = 200;

/** Long lines count for more than braces. Context only decides between steps that made the same change in two places. */
function likeness(hunk: readonly string[], patch: string): number {
  const lines = new Set(patch.split(/\r?\n/));
  const common = hunk.filter((line) => lines.has(line));
  const changed = common.filter((line) => !line.startsWith(' '));
  const weight = changed.reduce((sum, line) => sum + 1 + line.slice(1).trim().length, 0);
  return weight > 0 ? weight + common.length / (hunk.length + 1) : 0;
}

/** Finds the step that wrote most of a hunk among those of its author's subtree, in worktrees that have gone too. */
export async function originOf(
  deps: ChangesDeps,
  author: Session,
  path: string,
  hunk: readonly string[],
): Promise<{ sessionId: string; index: number }> {
  const { store } = deps;
  const edits = store
    .subtree(author.id)
    .flatMap(({ id }) => stepTable(store).list(id))
    .sort((a, b) => b.at - a.at)
    .flatMap(({ call, at, changes }) => {
      const change = changes.find((one) => one.path === path);
      return call && change ? { ...change, call, at } : [];
    })
    .slice(0, MAX_STEPS);
  const scores = (await describeChanges(await checkoutOf(deps, author), edits)).map(({ patch }) =>
    likeness(hunk, patch),
  );
  const best = edits[scores.indexOf(Math.max(1, ...scores))];
  const events = best ? store.events(best.call.sessionId, 'call') : [];
  // An external agent's turn is one step, so its last call that names the file stands in.
  const earlier = events.filter(({ at }) => best && at <= best.at);
  const event =
    events.find(({ callId }) => callId === best?.call.id) ??
    earlier.findLast(({ label }) => label.includes(path)) ??
    earlier.at(-1);
  if (!event) throw new Fault('No step is known to have written these lines. A background command may have, or you.');
  return { sessionId: event.sessionId, index: event.index };
}
