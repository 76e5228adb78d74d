import { existsSync } from 'node:fs';
import type { CallResult } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { HookEvent } from '#shared/hooks.ts';
import type { MessageBody } from '#shared/messages.ts';
import type { Rule } from '#shared/rules.ts';
import { FINDING, quoteWords } from '../../base/engine-voice.ts';
import { Locks } from '../../base/locks.ts';
import { realPath } from '../../base/paths.ts';
import { type Access, type Call, type Caller, Denial } from '../../calls/tool.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Writer } from '../../workspace/writer.ts';
import type { Feature } from '../feature.ts';
import { claudeCalls, updatedArguments } from './claude-calls.ts';
import { HookRunner, type RunnerDeps } from './hook-runner.ts';
import type { Verdict } from './run-hook.ts';

/** How often in a row Stop hooks may send a session back to work. */
const MAX_SENT_BACK = 8;

const AGENT_NAMES: Record<string, string> = { general: 'general-purpose', explorer: 'Explore', planner: 'Plan' };

function textOf(verdicts: Verdict[], ...parts: ('block' | 'halt' | 'context')[]): string {
  return verdicts.flatMap((verdict) => parts.flatMap((part) => verdict[part] ?? [])).join('\n');
}

function hookMessage(event: HookEvent, text: string, quiet: boolean): MessageBody {
  return {
    from: 'engine',
    topic: 'hook',
    title: `From a ${event} hook`,
    text: `The user's ${event} hook says:\n${text}`,
    quiet,
  };
}

/** Runs the person's commands at the events that Claude Code's hooks name, and acts on what they answer. */
export function hooksFeature(deps: RunnerDeps & { sessions: Sessions; writer: Writer }): Feature {
  const { store, sessions, writer } = deps;
  const runner = new HookRunner(deps);
  const sending = new Locks();
  const starts = new Map<string, 'done' | 'compact'>();
  const sentBack = new Map<string, number>();
  /** What PreToolUse hooks gave for a call's result, by the call's id. */
  const contexts = new WeakMap<Caller, Map<string, string>>();

  store.onEvent(({ type, sessionId }) => {
    if (type === 'compacted') starts.set(sessionId, 'compact');
  });

  async function startSession(run: Caller): Promise<void> {
    const { session } = run;
    const state = starts.get(session.id);
    if (session.parentId || state === 'done') return;
    const source = state ?? (run.conversation.length > 0 ? 'resume' : 'startup');
    starts.set(session.id, 'done');
    const verdicts = await runner.fire({ event: 'SessionStart', session, run, names: [source], fields: { source } });
    stopIfHalted(run, 'SessionStart', verdicts);
    const context = textOf(verdicts, 'context');
    if (context) sessions.post(session.id, hookMessage('SessionStart', context, true));
  }

  function stopIfHalted({ session }: Caller, event: HookEvent, verdicts: Verdict[]): void {
    const reason = textOf(verdicts, 'halt');
    if (reason) void sessions.stop(session.id, { subtree: false, cause: `A ${event} hook stopped it: ${reason}` });
  }

  async function fireForCall(event: HookEvent, call: Call, access: Access[], result?: CallResult): Promise<Verdict[]> {
    const { run, tool, id } = call;
    const verdicts: Verdict[] = [];
    if (!deps.config.view(run.session.project).hooks.some((hook) => hook.event === event)) return verdicts;
    for (const { name, names, input, access: touched } of claudeCalls(call, access)) {
      const filePath = typeof input.file_path === 'string' ? input.file_path : undefined;
      // A patch can delete a file, which leaves a formatter nothing to work on.
      if (result && filePath && !existsSync(filePath)) continue;
      const response = result && { success: true, filePath, stdout: result.output, stderr: '' };
      const fields = { tool_name: name, tool_input: input, tool_use_id: id, tool_response: response };
      const fire = (): Promise<Verdict[]> =>
        runner.fire({ event, session: run.session, run, names, call: { tool, access: touched }, fields });
      verdicts.push(...(await (result && filePath ? writer.adopt(realPath(filePath), fire) : fire())));
    }
    stopIfHalted(run, event, verdicts);
    return verdicts;
  }

  async function beforeStopping(run: Run, answer: string): Promise<void> {
    const { session } = run;
    // It has not finished, but waits for reports.
    if (sessions.activeChildren(session.id).length > 0) return;
    const event = session.parentId ? 'SubagentStop' : 'Stop';
    const times = sentBack.get(session.id) ?? 0;
    const names = [session.agent, AGENT_NAMES[session.agent] ?? session.agent];
    const fields = { stop_hook_active: times > 0, last_assistant_message: answer };
    const verdicts = await runner.fire({ event, session, run, names, fields });
    const objection = textOf(verdicts, 'block', 'context');
    sentBack.delete(session.id);
    if (!objection || textOf(verdicts, 'halt') || run.session.wrappingUp) return;
    if (times >= MAX_SENT_BACK) {
      return run.warnOnce(
        'stop hook',
        `A ${event} hook still objects after ${MAX_SENT_BACK} more turns. The session ends all the same.`,
      );
    }
    sentBack.set(session.id, times + 1);
    run.post(hookMessage(event, objection, false));
  }

  return {
    // In turn, so that messages keep their order however long a hook takes.
    expand: (session, prompt) =>
      sending.hold(session.id, async () => {
        const verdicts = await runner.fire({ event: 'UserPromptSubmit', session, fields: { prompt } });
        const refusal = textOf(verdicts, 'halt', 'block');
        if (refusal) throw new Fault(`A UserPromptSubmit hook refused the message: ${refusal}`);
        const context = textOf(verdicts, 'context');
        if (context) sessions.post(session.id, hookMessage('UserPromptSubmit', context, true));
        sentBack.delete(session.id);
        return undefined;
      }),
    beforeRun: startSession,
    screen: async (call, access) => {
      const verdicts = await fireForCall('PreToolUse', call, access);
      const refusal = textOf(verdicts, 'halt', 'block');
      if (refusal) throw new Denial(`Refused by the user's PreToolUse hook: ${refusal}`);
      const context = textOf(verdicts, 'context');
      if (context) contexts.set(call.run, (contexts.get(call.run) ?? new Map()).set(call.id, context));

      const updated = verdicts.findLast(({ updatedInput }) => updatedInput)?.updatedInput;
      if (updated && call.tool === 'apply_patch') {
        throw new Denial(
          "Not run: the user's PreToolUse hook changes edits, and cannot change a patch. Use edit_file or write_file.",
        );
      }
      // One hook's word covers one file of a patch, and not the others.
      const allowed = call.tool !== 'apply_patch' || access.length === 1;
      const rules = verdicts.flatMap(({ permission: action }): Rule[] =>
        action === 'ask' || (action && allowed) ? [{ action, tool: call.tool }] : [],
      );
      return { args: updated && updatedArguments(call, updated), rules };
    },
    afterCall: async (call, access, result) => {
      const { run, id } = call;
      if (run.signal.aborted) return undefined;
      const earlier = contexts.get(run)?.get(id);
      try {
        await startSession(run);
        const verdicts = result?.outcome === 'ok' ? await fireForCall('PostToolUse', call, access, result) : [];
        const said = [earlier, textOf(verdicts, 'block', 'context')].filter(Boolean).join('\n');
        return said ? `${FINDING} The user's hooks add to this result:\n${quoteWords(said)}` : undefined;
      } catch (error) {
        if (!run.signal.aborted) throw error;
        return undefined;
      }
    },
    onIdle: async (run, { text }) => void (await beforeStopping(run, text)),
    onStop: ({ id }) => runner.stop(id),
    close: () => runner.stop(),
  };
}
