import { Fault } from '#shared/errors.ts';
import type { Session, SessionSeed } from '#shared/session.ts';
import type { Hooks } from '../base/hooks.ts';
import { realFolder } from '../base/paths.ts';
import type { Store } from '../store/store.ts';
import type { Agents } from './agents.ts';
import type { SessionHooks } from './hooks.ts';
import type { Models } from './model/models.ts';

export const UNTITLED = 'New session';
const TITLE_CHARS = 60;

export interface RootDeps {
  store: Store;
  agents: Agents;
  models: Models;
  hooks: Hooks<SessionHooks>;
}

type RootOptions = Partial<Pick<SessionSeed, 'title' | 'agent' | 'model' | 'effort' | 'mode' | 'isolation'>> & {
  project: string;
};

export function titleFrom(prompt: string): string {
  const line =
    prompt
      .trim()
      .split('\n', 1)[0]
      ?.slice(0, 4 * TITLE_CHARS)
      .replace(/\s+/g, ' ')
      .trim() ?? '';
  const characters = [...line];
  if (characters.length <= TITLE_CHARS) return line || UNTITLED;
  return `${characters
    .slice(0, TITLE_CHARS)
    .join('')
    .replace(/ \S{0,15}$/, '')}…`;
}

/** Throws a `Fault` unless the session could run: its agent and model exist, and no feature objects. Notes its provider in the seed. */
export async function admit(deps: RootDeps, seed: SessionSeed): Promise<void> {
  await deps.hooks.before((feature) => feature.ready?.(seed.project));
  if (!(await deps.agents.of(seed)).runner) seed.provider = await deps.models.check(seed.project, seed.model);
  await deps.hooks.before((feature) => feature.admit?.(seed));
}

export async function rootSeed(deps: RootDeps, options: RootOptions): Promise<SessionSeed> {
  const project = realFolder(options.project);
  const agent = await deps.agents.of({ project, agent: options.agent ?? deps.agents.lead.name });
  return {
    ...options,
    project,
    cwd: project,
    depth: 0,
    agent: agent.name,
    model: options.model ?? agent.model,
    external: agent.runner ? {} : undefined,
    title: options.title?.trim() || UNTITLED,
  };
}

export async function createRoot(deps: RootDeps, options: RootOptions): Promise<Session> {
  const seed = await rootSeed(deps, options);
  await admit(deps, seed);
  return deps.store.create(seed);
}

/** Copies the conversation before the prompt at `index` into a new root. Files are left as they are now. */
export async function fork(
  deps: RootDeps,
  sessionId: string,
  index: number,
): Promise<{ session: Session; text: string }> {
  const { store } = deps;
  const source = store.get(sessionId);
  const [prompt] = store.log.range(sessionId, index, index + 1);
  if (prompt?.type !== 'message' || (prompt.message.from !== 'person' && prompt.message.from !== 'parent')) {
    throw new Fault('A session can only be forked at one of its prompts.', 'usage');
  }
  if (source.external?.nested) throw new Fault(`Only ${source.agent} can start its own subagents.`, 'usage');
  const { project, agent, model, provider, effort, mode, verbosity } = source;
  const history = store.events(sessionId, 'message', 'reply', 'call', 'result').filter((event) => event.index < index);
  const isolated = source.isolation !== undefined || source.cwd !== project;
  const where = isolated ? ' It works in a worktree of its own, on a copy of that session’s files.' : '';
  const session = store.transact(() => {
    const { id } = store.create({
      ...(isolated && { isolation: 'worktree', forkOf: source.id }),
      project,
      cwd: project,
      depth: 0,
      agent,
      model,
      provider,
      effort,
      mode,
      verbosity,
      external: source.external && { choices: source.external.choices },
      title: `Fork of ${source.title}`,
    });
    store.append(id, {
      type: 'notice',
      level: 'info',
      text: `Forked from “${source.title}”. Files were not rewound.${where}`,
    });
    for (const event of history) store.append(id, event);
    return store.get(id);
  });
  return { session, text: prompt.message.text };
}
