import type { CallResult, ToolCall } from '#shared/calls.ts';
import { Fault, messageOf, traceOf } from '#shared/errors.ts';
import type { Rule } from '#shared/rules.ts';
import { quoteOutput } from '../base/engine-voice.ts';
import type { Hooks, Soon } from '../base/hooks.ts';
import type { Host } from '../base/host.ts';
import { fitImage } from '../base/images.ts';
import { locate } from '../base/paths.ts';
import type { Secrets } from '../base/secrets.ts';
import { truncate } from '../base/truncate.ts';

import type { Store } from '../store/store.ts';
import { resolveCall } from './arguments.ts';
import type { Permissions } from './permissions/permissions.ts';
import {
  type Access,
  type Call,
  type Caller,
  Denial,
  refuseIfWrappingUp,
  type Tool,
  type ToolOutput,
  type ToolReturn,
} from './tool.ts';

const MAX_OUTPUT_CHARS = 50_000;
const MAX_LABEL_CHARS = 500;

/** The points in a call's life at which features are called. */
export interface CallHooks {
  /** Once for each valid call of our own loop, before it is judged. May replace its arguments, add rules, or throw a `Denial`. */
  screen?(call: Call, access: Access[]): Soon<{ args?: object; rules?: Rule[] } | undefined>;
  /** The call is valid, and nobody has been asked yet. Throws a `Denial` to refuse it. */
  refuse?(call: Call, access: Access[]): Soon<void>;
  /** The call is allowed and about to run. */
  beforeCall?(call: Call, access: Access[]): Soon<void>;
  /** Follows every `beforeCall`, whether the call went well or not. Text that is returned is added to its output. */
  afterCall?(call: Call, access: Access[], result: CallResult | undefined): Soon<string | undefined>;
}

interface Deps {
  host: Pick<Host, 'folders' | 'log'>;
  secrets: Secrets;
  store: Store;
  permissions: Permissions;
  hooks: Hooks<CallHooks>;
}

/** A call as the model made it, with the tools that it may use. */
export interface CallOrder {
  made: ToolCall;
  replyId: string;
  tools: readonly Tool[];
  /** Writes in the transaction that stores the result. */
  withResult?(): void;
}

interface ValidCall {
  tool: Tool;
  call: Call;
  access: Access[];
}

/** The one way that a call takes, whoever makes it. */
export class Pipeline {
  readonly #deps: Deps;

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  /** Takes one call from its arguments to its one committed result. It throws only if that cannot be stored. */
  async run(run: Caller, order: CallOrder): Promise<void> {
    const { made, withResult } = order;
    const { hooks, store } = this.#deps;
    let additions: string[] = [];
    const commit = (output: ToolReturn): void =>
      store.transact(() => {
        const result = resultOf(typeof output === 'function' ? output() : output);
        run.record({ type: 'result', callId: made.id, result: this.#tidy(result, additions) });
        withResult?.();
      });

    try {
      const { tool, call, access } = await this.#screened(run, order);
      await call.authorize(access);
      // The person may have paused the tree while they were being asked.
      await run.proceed();
      refuseIfWrappingUp(run);

      let returned: ToolReturn | undefined;
      try {
        await hooks.before((feature) => feature.beforeCall?.(call, access));
        this.#announce(call, tool);
        returned = await tool.run(call.input, call, access);
      } finally {
        const result = returned === undefined || typeof returned === 'function' ? undefined : resultOf(returned);
        additions = await hooks.after((feature) => feature.afterCall?.(call, access, result));
      }
      commit(typeof returned === 'object' && returned.images ? await withFittedImages(returned, run.signal) : returned);
    } catch (error) {
      // The call may well have had its effect, so a failure to store its result must not read as a failure of the call.
      if (error instanceof Fault && error.kind === 'storage') throw error;
      commit(this.#failureOf(run, error));
    }
  }

  /** Starts a call. An external agent runs its own, so it only has this one authorized, until `withdrawn` aborts. */
  open(run: Caller, facts: Pick<Call, 'id' | 'replyId' | 'tool' | 'input'>, withdrawn?: AbortSignal): Call {
    const { hooks, host, permissions } = this.#deps;
    const call: Call = {
      ...facts,
      run,

      locate: (path) => locate(path || '.', run.session.cwd, host.folders.user),
      readingRule: (granted) => permissions.readingRule(call, granted),
      authorize: async (access) => {
        await hooks.before((feature) => feature.refuse?.(call, access));
        await permissions.authorize(call, access, withdrawn);
      },
    };
    return call;
  }

  async #screened(run: Caller, { made, replyId, tools }: CallOrder): Promise<ValidCall> {
    const validate = async (given: ToolCall): Promise<ValidCall> => {
      const { tool, input } = resolveCall(tools, given);
      const call = this.open(run, { id: made.id, replyId, tool: tool.name, input });
      return { tool, call, access: (await tool.access?.(input, call)) ?? [] };
    };
    const asMade = await validate(made);
    const answers = await this.#deps.hooks.before((feature) => feature.screen?.(asMade.call, asMade.access));
    const args = answers.findLast((answer) => answer.args)?.args;
    const valid = args
      ? await validate({ ...made, name: asMade.tool.name, args: JSON.stringify(args), freeform: false })
      : asMade;
    valid.call.rules = answers.flatMap(({ rules = [] }) => rules);
    return valid;
  }

  #announce({ id, input, run }: Call, tool: Tool): void {
    const { secrets, store } = this.#deps;
    run.signal.throwIfAborted();
    const label = secrets.redact(tool.label(input)).slice(0, MAX_LABEL_CHARS);
    store.transact(() => {
      run.record({ type: 'call', callId: id, kind: tool.kind, label });
      run.show({ kind: 'working', phase: 'tool', activity: tool.kind === 'delegate' ? 'Starting subagents' : label });
    });
  }

  #failureOf(run: Caller, error: unknown): CallResult {
    if (run.signal.aborted) return { outcome: 'stopped', output: 'This call was stopped before it finished.' };
    if (!(error instanceof Fault)) this.#deps.host.log('error', traceOf(error));
    return { outcome: error instanceof Denial ? 'denied' : 'error', output: messageOf(error) };
  }

  /** Removes keys. Everything but reports, which the engine has framed, is bounded and loses the engine's marks. */
  #tidy({ outcome, images, ...result }: CallResult, additions: string[]): CallResult {
    const { secrets } = this.#deps;
    const output = secrets.redact(result.output) || '(no output)';
    const bounded = result.detail?.kind === 'reports' ? output : quoteOutput(truncate(output, MAX_OUTPUT_CHARS));
    return {
      outcome,
      images,
      output: [bounded, ...additions.map((addition) => secrets.redact(addition))].join('\n\n'),
      detail: secrets.redactAll(result.detail),
    };
  }
}

/** An image that cannot be made to fit is left out alone, and named. */
async function withFittedImages(result: CallResult, signal: AbortSignal): Promise<CallResult> {
  const fitted = await Promise.all(
    (result.images ?? []).map((image, at) =>
      fitImage(image, `Image ${at + 1}`, signal).catch((error: unknown) => {
        if (!(error instanceof Fault)) throw error;
        return { image: undefined, note: `${error.message} It is not shown.` };
      }),
    ),
  );
  const notes = fitted.flatMap(({ note }) => (note ? [`[${note}]`] : []));
  return {
    ...result,
    output: [result.output, ...notes].join('\n'),
    images: fitted.flatMap(({ image }) => image ?? []),
  };
}

function resultOf(output: ToolOutput): CallResult {
  return typeof output === 'string' ? { outcome: 'ok', output } : output;
}
