import type { CallResult, ToolCall } from '#shared/calls.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Core } from '../core.ts';
import type { Run } from '../sessions/run.ts';
import { parseArguments } from './arguments.ts';
import { type Access, type Call, Denial, type Tool, type ToolOutput, type ToolReturn } from './tool.ts';

const MAX_OUTPUT_CHARS = 50_000;
const MAX_LABEL_CHARS = 500;

export function startCall(core: Core, run: Run, names: Pick<Call, 'id' | 'replyId' | 'tool'>): Call {
  const call: Call = {
    ...names,
    run,
    core,
    authorize: async (access) => {
      for (const feature of core.features) if (feature.authorize) await feature.authorize(call, access);
    },
  };
  return call;
}

/** Validates, authorizes and runs one call, and commits its one result, with whatever `withResult` writes. It throws only if it cannot. */
export async function runCall(
  core: Core,
  run: Run,
  replyId: string,
  made: ToolCall,
  tools: readonly Tool[],
  withResult?: () => void,
): Promise<void> {
  const call = startCall(core, run, { id: made.id, replyId, tool: made.name });
  const additions: string[] = [];
  const commit = (output: () => ToolOutput): void =>
    core.store.transact(() => {
      run.record({ type: 'result', callId: call.id, result: tidy(core, resultOf(output()), additions) });
      withResult?.();
    });
  try {
    const returned = await attempt(call, findTool(tools, made.name), made, additions);
    commit(typeof returned === 'function' ? returned : () => returned);
  } catch (error) {
    // The call may well have had its effect, so a failure to store its result must not read as a failure of the call.
    if (error instanceof Fault && error.kind === 'storage') throw error;
    commit(() => failureOf(call, error));
  }
}

function findTool(tools: readonly Tool[], name: string): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  throw new Fault(`You have no tool "${name}". Your tools are: ${tools.map((one) => one.name).join(', ')}.`);
}

/** `additions` collects what features have to add to the output, however the call ends. */
async function attempt(call: Call, tool: Tool, made: ToolCall, additions: string[]): Promise<ToolReturn> {
  const { core, run } = call;
  const input = parseArguments(tool, made);
  const access = (await tool.access?.(input, call)) ?? [];
  await call.authorize(access);
  let returned: ToolReturn | undefined;
  try {
    for (const feature of core.features) if (feature.beforeCall) await feature.beforeCall(call, access);
    run.signal.throwIfAborted();
    const label = core.secrets.redact(tool.label(input)).slice(0, MAX_LABEL_CHARS);
    core.store.transact(() => {
      run.record({ type: 'call', callId: call.id, kind: tool.kind, label });
      run.show({ kind: 'working', phase: 'tool', activity: tool.kind === 'delegate' ? 'Starting subagents' : label });
    });
    returned = await tool.run(input, call);
    return returned;
  } finally {
    const result = returned === undefined || typeof returned === 'function' ? undefined : resultOf(returned);
    additions.push(...(await afterCall(call, access, result)));
  }
}

/** The call has had its effect by now, so a hook that fails must not replace its result. */
async function afterCall(call: Call, access: Access[], result: CallResult | undefined): Promise<string[]> {
  const additions: (string | undefined)[] = [];
  for (const feature of call.core.features) {
    try {
      if (feature.afterCall) additions.push(await feature.afterCall(call, access, result));
    } catch (error) {
      call.core.host.log('warn', `After ${call.tool}: ${messageOf(error)}`);
    }
  }
  return additions.filter((addition) => addition !== undefined);
}

function resultOf(output: ToolOutput): CallResult {
  return typeof output === 'string' ? { outcome: 'ok', output } : output;
}

function failureOf({ run, core, tool }: Call, error: unknown): CallResult {
  if (run.signal.aborted) return { outcome: 'stopped', output: 'This call was stopped before it finished.' };
  if (!(error instanceof Fault))
    core.host.log('warn', `${tool} failed: ${error instanceof Error ? error.stack : error}`);
  return { outcome: error instanceof Denial ? 'denied' : 'error', output: messageOf(error) };
}

function headAndTail(text: string): string {
  const [excess, half] = [text.length - MAX_OUTPUT_CHARS, MAX_OUTPUT_CHARS / 2];
  return excess > 0 ? `${text.slice(0, half)}\n[${excess} characters left out]\n${text.slice(-half)}` : text;
}

/** Removes keys, and bounds everything but reports, which are passed on whole. */
function tidy({ secrets }: Core, { outcome, images, ...result }: CallResult, additions: string[]): CallResult {
  const output = secrets.redact(result.output) || '(no output)';
  const bounded = result.detail?.kind === 'reports' ? output : headAndTail(output);
  return {
    outcome,
    images,
    output: [bounded, ...additions.map((addition) => secrets.redact(addition))].join('\n\n'),
    detail: secrets.redactAll(result.detail),
  };
}
