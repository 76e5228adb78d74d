import { devNull } from 'node:os';
import { traceOf } from '#shared/errors.ts';
import { type Hook, type HookEvent, type ListedHook, occasionOf } from '#shared/hooks.ts';
import type { Session } from '#shared/session.ts';
import type { PermissionMode, Settings } from '#shared/settings.ts';
import { THINKING } from '#shared/status.ts';
import type { Host } from '../../base/host.ts';
import type { Permissions } from '../../calls/permissions/permissions.ts';
import type { Access, Caller } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { fingerprintOf, matcherOf } from '../../config/hook-settings.ts';
import { modeOf } from '../../sessions/mode.ts';
import type { CommandDeps } from '../../workspace/run-command.ts';
import { brief } from '../shell/command-notices.ts';
import { runHook, type Verdict } from './run-hook.ts';

export interface RunnerDeps extends CommandDeps {
  host: Pick<Host, 'folders' | 'env' | 'mode' | 'trust' | 'log'>;
  config: Config;
  permissions: Permissions;
}

/** Something that hooks can be tied to. */
export interface Occasion {
  event: HookEvent;
  session: Session;
  /** A message can be sent to a session that has none. */
  run?: Caller;
  /** What a matcher is held against. */
  names?: string[];
  /** What an `if` is held against. */
  call?: { tool: string; access: Access[] };
  /** The event's own fields on stdin. */
  fields: object;
}

const MODE_NAMES: Record<PermissionMode, string> = {
  plan: 'plan',
  ask: 'default',
  edits: 'acceptEdits',
  sandbox: 'acceptEdits',
  auto: 'bypassPermissions',
};

/** These format, fix and commit what was changed. The others guard and inform, which planning needs too. */
const AFTER_WORK: HookEvent[] = ['PostToolUse', 'Stop', 'SubagentStop'];

/** Decides which hooks an occasion calls for, runs them in turn, and tells the person. */
export class HookRunner {
  readonly #deps: RunnerDeps;
  readonly #closed = new AbortController();
  /** Hooks that belong to no run, and so do not end with one. */
  readonly #loose = new Set<{ sessionId: string; stop: AbortController; over: Promise<unknown> }>();
  readonly #told = new WeakMap<object, Set<string>>();

  constructor(deps: RunnerDeps) {
    this.#deps = deps;
  }

  async fire(occasion: Occasion): Promise<Verdict[]> {
    const { run } = occasion;
    const verdicts: Verdict[] = [];
    const hooks = await this.#hooksFor(occasion);
    for (const hook of hooks) {
      if (hook.background) {
        this.#apart(hook, occasion).catch((error) => this.#deps.host.log('error', traceOf(error)));
        continue;
      }
      run?.show({ kind: 'working', phase: 'tool', activity: hook.status || `Running hook: ${brief(hook.command)}` });
      verdicts.push(await (run ? this.#perform(hook, occasion, run.signal) : this.#apart(hook, occasion)));
    }
    if (verdicts.length > 0) run?.show(THINKING);
    return verdicts;
  }

  /** Ends the session's hooks that no run would end, or else everybody's. */
  async stop(sessionId?: string): Promise<void> {
    if (!sessionId) this.#closed.abort();
    const ending = [...this.#loose].filter((one) => !sessionId || one.sessionId === sessionId);
    for (const { stop } of ending) stop.abort();
    await Promise.allSettled(ending.map(({ over }) => over));
  }

  async #hooksFor(occasion: Occasion): Promise<Hook[]> {
    const { config } = this.#deps;
    const { event, session, names = [''] } = occasion;
    const matching = (): ListedHook[] =>
      config
        .view(session.project)
        .hooks.filter(
          (hook) =>
            hook.event === event &&
            (hook.trusted || config.trusted(session.project)) &&
            names.some(matcherOf(hook.matcher)),
        );
    // An external agent makes its own calls, and Claude Code runs these same hooks itself.
    if (session.external || matching().length === 0) return [];
    // An agent may have changed a hook's script a moment ago.
    config.refresh();

    const hooks = new Map<string, Hook>();
    for (const hook of matching()) {
      if (!(await this.#meetsCondition(hook, occasion))) continue;
      const obstacle = this.#obstacle(hook, session);
      if (obstacle) this.#tellOnce(occasion, 'warning', `${nameOf(hook)} was not run: ${obstacle}`);
      else hooks.set(hook.command, hook);
    }
    return [...hooks.values()];
  }

  #obstacle(hook: ListedHook, session: Session): string | undefined {
    const { host } = this.#deps;
    const { project, cwd } = session;
    if (!hook.trusted) return 'it is new or has changed since you trusted the project.';
    if (AFTER_WORK.includes(hook.event) && modeOf(this.#deps, session) === 'plan')
      return 'the mode plan changes nothing.';
    const ownCopy = hook.scope === 'project' && !host.trust && cwd !== project;
    return ownCopy && fingerprintOf(hook, project, cwd) !== fingerprintOf(hook, project)
      ? 'its script differs in this worktree.'
      : undefined;
  }

  /** A rule matches a call if, as the only rule, it would deny it. */
  async #meetsCondition({ condition }: Hook, { session, call }: Occasion): Promise<boolean> {
    if (!condition || !call) return !condition;
    const { config, permissions } = this.#deps;
    const settings = config.settings(session.project);
    const alone: Settings = {
      ...settings,
      permissions: { mode: 'auto', rules: [{ action: 'deny', tool: condition }] },
    };
    const { action } = await permissions.rule(
      { tool: call.tool, run: { session, mode: 'auto', settings: alone } },
      call.access,
    );
    return action === 'deny';
  }

  async #apart(hook: Hook, occasion: Occasion): Promise<Verdict> {
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, this.#closed.signal]);
    const over = this.#perform(hook, occasion, signal);
    const entry = { sessionId: occasion.session.id, stop, over };
    this.#loose.add(entry);
    try {
      return await over;
    } catch (error) {
      if (!signal.aborted) throw error;
      return { halt: 'It was stopped before it finished.' };
    } finally {
      this.#loose.delete(entry);
    }
  }

  async #perform(hook: Hook, occasion: Occasion, signal: AbortSignal): Promise<Verdict> {
    const { event, session, fields } = occasion;
    const input = {
      session_id: session.treeId,
      transcript_path: devNull,
      cwd: session.cwd,
      permission_mode: MODE_NAMES[modeOf(this.#deps, session)],
      hook_event_name: event,
      ...(session.parentId && { agent_id: session.id, agent_type: session.agent }),
      ...fields,
    };
    const verdict = await runHook(this.#deps, hook, session, input, signal);
    const { failure, block, halt, message, updatedInput } = verdict;
    const said = [halt ?? block, message].filter(Boolean).join('\n');
    if (failure) this.#tellOnce(occasion, 'warning', `${nameOf(hook)} ${failure}`.trim());
    else if (said) this.#tell(session, halt || block ? 'warning' : 'info', `${nameOf(hook)} says: ${said}`);
    else if (updatedInput)
      this.#tell(session, 'info', `${nameOf(hook)} changed a call to: ${brief(JSON.stringify(updatedInput))}`);
    else this.#tellOnce(occasion, 'info', `${nameOf(hook)} ran.`);
    return verdict;
  }

  /** Once a run: a line for each edit would bury the work. */
  #tellOnce({ run, session }: Occasion, level: 'info' | 'warning', text: string): void {
    const told = this.#told.get(run ?? session) ?? new Set();
    if (!told.has(text)) this.#tell(session, level, text);
    this.#told.set(run ?? session, told.add(text));
  }

  #tell({ id }: Session, level: 'info' | 'warning', text: string): void {
    this.#deps.store.append(id, { type: 'notice', level, text: this.#deps.secrets.redact(text) });
  }
}

function nameOf(hook: Hook): string {
  return `The ${occasionOf(hook)} hook \`${brief(hook.command)}\``;
}
