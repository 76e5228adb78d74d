// Which model a session's request goes to: its own, or a fallback while that is unavailable.
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Settings } from '#shared/settings.ts';
import type { Model } from '../../providers/model.ts';
import { unpricedFault } from '../../providers/prices.ts';
import type { Registry } from '../../providers/registry.ts';
import { DEFAULT_PROVIDER } from '../../providers/target.ts';
import type { Store } from '../../store/store.ts';
import type { Run } from '../run.ts';
import type { Captures } from './captures.ts';
import { type Ledger, needsPrice } from './ledger.ts';

interface Deps {
  store: Store;
  registry: Registry;
  ledger: Ledger;
  captures: Captures;
}

/** Every attempt failed in a way that another model might not. */
export class Unavailable extends Fault {}

class ModelChanged extends Error {}

/** Does `work` with the best model, and starts it again whenever another becomes the best before it is answered. */
export async function withModel<Value>(deps: Deps, run: Run, work: (model: Model) => Promise<Value>): Promise<Value> {
  const skipped = new Set<Model>();
  let gaveUp: Fault | undefined;
  for (;;) {
    const own = ownModel(deps, run);
    const model = bestModel(deps, run, own, skipped);
    if (!model) throw gaveUp;
    if (model !== own && !(await canTakeOver(deps, run, model))) {
      skipped.add(model);
      continue;
    }
    announce(run, own, model);
    run.wire.choice = { model, skipped };
    try {
      return await work(model);
    } catch (error) {
      if (error instanceof ModelChanged) continue;
      if (!(error instanceof Unavailable)) throw error;
      skipped.add(model);
      gaveUp = error;
    } finally {
      run.wire.choice = undefined;
    }
  }
}

/** Sends `withModel` round again unless `model` is still the best. Call it after every wait, which can last hours. */
export function confirmModel(deps: Deps, run: Run, model: Model): void {
  const { choice } = run.wire;
  if (choice?.model === model && bestModel(deps, run, ownModel(deps, run), choice.skipped) !== model) {
    throw new ModelChanged();
  }
}

function ownModel(deps: Deps, run: Run): Model {
  const { session, settings, agent } = run;
  requireProvider(deps, session, settings);
  const model = deps.registry.model(settings, session.model ?? agent.model);
  const { name } = model.target.provider;
  if (name !== session.provider) deps.store.set(session.id, { key: 'provider', value: name });
  return model;
}

function bestModel(deps: Deps, run: Run, own: Model, skipped: ReadonlySet<Model>): Model | undefined {
  if (!own.throttle.down && !skipped.has(own)) return own;
  const fallbacks = run.settings.fallbackModels.flatMap((name) => fallbackNamed(deps, run, own, name) ?? []);
  const left = [own, ...fallbacks].filter((model) => !skipped.has(model));
  return left.find(({ throttle }) => !throttle.down) ?? left[0];
}

function fallbackNamed({ registry }: Deps, run: Run, own: Model, name: string): Model | undefined {
  try {
    const model = registry.model(run.settings, name);
    const { provider, id } = model.target;
    // The first part may be the name of a provider that has been removed.
    if (id !== name || !id.includes('/') || provider.name === own.target.provider.name) return model;
    throw new Fault(`It names no provider. Write it as ${provider.name}/${id} if that is where it is served.`);
  } catch (error) {
    skip(run, name, error);
    return undefined;
  }
}

async function canTakeOver({ registry, ledger }: Deps, run: Run, model: Model): Promise<boolean> {
  try {
    await requireUsable(registry, model, ledger.budgetOf(run));
    return true;
  } catch (error) {
    skip(run, model.target.ref, error);
    return false;
  }
}

function skip(run: Run, name: string, error: unknown): void {
  if (!(error instanceof Fault)) throw error;
  run.warnOnce(`fallback ${name}`, `The fallback model "${name}" was skipped. ${error.message}`);
}

function announce(run: Run, own: Model, model: Model): void {
  const fallback = model === own ? undefined : model;
  if (fallback === run.wire.fallback) return;
  run.wire.fallback = fallback;
  const { ref } = own.target;
  if (fallback) {
    const text = `"${ref}" is unavailable, so "${fallback.target.ref}" takes over. ${own.throttle.cause}`;
    run.record({ type: 'notice', level: 'warning', text });
  } else run.record({ type: 'notice', level: 'info', text: `Going on with "${ref}".` });
}

/** Throws a `Fault` of kind `settings` unless the model can run an agent within the budget. */
export async function requireUsable(registry: Registry, model: Model, budget: Settings['budget']): Promise<void> {
  await registry.surveyIfLocal(model);
  requireChat(model);
  if (needsPrice(budget, model) && !(await model.price())) throw unpricedFault(model.target);
}

export function requireChat({ discovered, target }: Model): void {
  if (!discovered || discovered.kind === 'chat') return;
  const what = discovered.kind === 'decision' ? 'a decision' : 'an embedding';
  throw new Fault(
    `"${target.ref}" is ${what} model, which cannot chat. Choose a chat model to run an agent.`,
    'settings',
  );
}

/** The name of a session's model can outlive its provider and lead to another, which must not get the history unasked. */
export function requireProvider(deps: Deps, session: Session, settings: Settings): void {
  const name = providerOf(deps, session, settings);
  if (name === undefined || deps.registry.providers.find(settings, name)) return;
  throw new Fault(
    `This session used the provider "${name}", which is no longer set up. Choose a model for the session (or pass --model), or add the provider again.`,
    'settings',
  );
}

/** A session that was stored without its provider shows it only in the model that it last asked. */
export function providerOf(
  { store, registry, captures }: Deps,
  session: Session,
  settings: Settings,
): string | undefined {
  if (session.provider) return session.provider;
  const prefixOf = (model = ''): string | undefined => /^([^/]+)\//.exec(model)?.[1];
  const exists = (name?: string): boolean => name !== undefined && Boolean(registry.providers.find(settings, name));
  if (exists(prefixOf(session.model))) return prefixOf(session.model);
  const [capture] = captures.list(session.id);
  const asked = capture?.model ?? store.events(session.id, 'reply').findLast(({ reply }) => reply.model)?.reply.model;
  if (!asked) return undefined;
  const prefix = prefixOf(asked);
  if (exists(prefix)) return prefix;
  // Models of the default provider are named by their id alone, which can hold a slash too.
  const address = registry.providers.find(settings, DEFAULT_PROVIDER)?.baseURL;
  const wasDefault = address && (!capture || new URL(capture.url).origin === new URL(address).origin);
  return prefix && !wasDefault ? prefix : DEFAULT_PROVIDER;
}
