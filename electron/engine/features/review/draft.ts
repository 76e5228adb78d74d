import type { CommitDraft } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import { titleFrom } from '../../sessions/roots.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { branchName } from '../worktrees/open-worktree.ts';
import { withRenames } from './renames.ts';
import { type ChangesDeps, checkoutOf, listChanges, sharesOf, uncommittedSteps } from './session-changes.ts';
import { describeFiles, placeOf } from './tree-review.ts';

const COLUMNS = 72;
const MAX_BODY_CHARS = 600;
/** A shorter answer is a remark such as "Done.", and explains nothing. */
const MIN_BODY_CHARS = 30;

/** A root is named after its first prompt, which may have been a question. The prompt that led to the work says more. */
function subjectOf(deps: ChangesDeps, root: Session, checkout: Checkout, author: Session): string {
  if (author.id !== root.id) return author.title;
  const steps = uncommittedSteps(deps, root, checkout).filter(({ changes }) => changes.length > 0);
  const first = steps.find(({ call }) => call?.sessionId === root.id) ?? steps[0];
  const prompts = deps.store
    .events(root.id, 'message')
    .flatMap(({ message, at }) => (message.from === 'person' && first && at <= first.at ? message.text : []));
  const cause = prompts.slice(1).at(-1) ?? '';
  // "Yes, do that" names nothing.
  return cause.split(/\s+/).length > 3 ? titleFrom(cause) : root.title;
}

/** The opening paragraph of the agent's last answer, wrapped. */
function bodyOf({ store }: ChangesDeps, { id }: Session): string {
  const answer = store.events(id, 'reply').findLast(({ reply }) => reply.calls.length === 0)?.reply.text ?? '';
  const paragraph = answer.split(/\n\s*\n/).find((text) => text.length >= MIN_BODY_CHARS && !/^\s*(#|```)/.test(text));
  if (!paragraph || paragraph.length > MAX_BODY_CHARS || paragraph.trimEnd().endsWith(':')) return '';
  const line = new RegExp(`(?=.{${COLUMNS + 1}})(.{1,${COLUMNS}}) `, 'g');
  return paragraph.trim().replaceAll('**', '').replace(line, '$1\n');
}

const messageOf = (subject: string, body: string): string => `${subject.replace(/\.$/, '')}\n\n${body}`.trim();

/** What the commit dialog starts with. The messages come from what the agents were asked and said, at no cost. */
export async function draftCommit(deps: ChangesDeps, root: Session): Promise<CommitDraft> {
  const checkout = await checkoutOf(deps, root);
  const { changes, large } = await listChanges(deps, root, checkout);
  const agents = (await sharesOf(deps, root, checkout, changes)).map(({ sessionId, changes: own }) => {
    const author = deps.store.get(sessionId);
    const message = messageOf(subjectOf(deps, root, checkout, author), bodyOf(deps, author));
    return { sessionId, message, paths: own.map(({ path }) => path) };
  });
  const list = agents
    .filter(({ sessionId }) => sessionId !== root.id)
    .map(({ message }) => `- ${message.split('\n')[0]}`);
  const [only] = agents.length === 1 ? agents : [];
  const message = only?.message ?? messageOf(subjectOf(deps, root, checkout, root), list.join('\n'));
  return {
    branch: (await placeOf(deps, root, checkout)).branch,
    newBranch: branchName({ ...root, title: message.split('\n')[0] ?? root.title }),
    files: await describeFiles(deps, checkout, root.id, await withRenames(checkout, changes), large),
    message,
    agents,
  };
}
