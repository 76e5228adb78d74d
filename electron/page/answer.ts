import { type EngineMethodName, engineMethods, hostMethods, type Returned } from '#shared/api/index.ts';
import type { Handlers } from '#shared/api/method.ts';
import { Fault, messageOf, traceOf } from '#shared/errors.ts';
import type { Host } from '../engine/base/host.ts';
import type { Secrets } from '../engine/base/secrets.ts';
import type { Engine } from '../engine/engine.ts';

export type HostHandlers = Handlers<typeof hostMethods>;

interface Deps {
  engine: Engine;
  handlers: Partial<HostHandlers>;
  log: Host['log'];
  secrets: Secrets;
}

const isEngineMethod = (name: string): name is EngineMethodName => Object.hasOwn(engineMethods, name);
const isHostMethod = (name: string): name is keyof HostHandlers => Object.hasOwn(hostMethods, name);

/** Runs one row of the IPC table on input that is not trusted. Failures return as data, with keys removed. */
export async function answer(
  { engine, handlers, log, secrets }: Deps,
  name: string,
  input: unknown,
): Promise<Returned<unknown>> {
  try {
    // The types cannot tie a name to its input here; the row's schema does, in `engine.call` and below.
    if (isEngineMethod(name)) return { ok: true, value: await engine.call(name, input as never) };
    if (!isHostMethod(name)) throw new Fault(`There is no method "${name}".`, 'usage');
    const handler = handlers[name];
    if (!handler) throw new Fault('Only the desktop app can do that.', 'usage');
    const parsed = hostMethods[name].input.safeParse(input);
    if (!parsed.success) {
      const issues = parsed.error.issues.map(({ path, message }) =>
        message.endsWith('.') ? message : `${path.join('.') || name}: ${message}`,
      );
      throw new Fault(issues.join(' '), 'usage');
    }
    return { ok: true, value: await handler(parsed.data as never) };
  } catch (error) {
    if (!(error instanceof Fault)) log('error', `${name}: ${traceOf(error)}`);
    return {
      ok: false,
      kind: error instanceof Fault ? error.kind : 'failed',
      message: secrets.redact(messageOf(error)),
    };
  }
}
