import type * as acp from '@agentclientprotocol/sdk';
import type { Pipeline } from '../../calls/pipeline.ts';
import { Denial } from '../../calls/tool.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import { refusedNotice } from './prompts.ts';
import type { Recorder, RecorderDeps } from './recorder.ts';
import { accessOf, labelOf } from './tool-calls.ts';

export interface PermitDeps extends RecorderDeps {
  pipeline: Pipeline;
  sessions: Sessions;
}

/** Our rules name our tools, so an external call is judged as the tool that does the same. */
const JUDGED_AS: Partial<Record<string, string>> = {
  command: 'shell',
  write: 'edit_file',
  read: 'read_file',
  fetch: 'web_fetch',
};

/** Puts an external agent's request through our rules, mode and approval queue. "Always" is remembered here, not there. */
export async function permit(
  deps: PermitDeps,
  run: Run,
  recorder: Recorder,
  { toolCall, options }: acp.RequestPermissionRequest,
  withdrawn: AbortSignal,
): Promise<acp.RequestPermissionResponse> {
  const choose = (...kinds: acp.PermissionOptionKind[]): acp.RequestPermissionResponse => {
    const [option] = kinds.flatMap((kind) => options.filter((each) => each.kind === kind));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  };
  if (withdrawn.aborted) return choose();
  // A lent tool is judged when it is called, by what it really would do.
  if (recorder.isLent(toolCall)) return choose('allow_once');
  const { id, state } = recorder.propose(toolCall);
  const access = accessOf(state, recorder.source);
  const tool = JUDGED_AS[access[0]?.kind ?? ''] ?? `${run.agent.name}:${state.kind ?? 'other'}`;
  try {
    await deps.pipeline.open(run, { id, replyId: '', tool, input: toolCall.rawInput }, withdrawn).authorize(access);

    withdrawn.throwIfAborted();
    recorder.allow(toolCall);
    return choose('allow_once', 'allow_always');
  } catch (error) {
    if (withdrawn.aborted || run.signal.aborted) return choose();
    if (!(error instanceof Denial)) throw error;
    recorder.deny(toolCall, error.message);
    deps.sessions.post(run.session.id, refusedNotice(deps.secrets.redact(labelOf(state)), error));
    return choose('reject_once');
  }
}
