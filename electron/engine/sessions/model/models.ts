import type { ModelChoice, ProviderModels, WireCapture } from '#shared/api/models.ts';
import type { Reply } from '#shared/calls.ts';
import { messageOf } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import type { ProviderSettings, Settings } from '#shared/settings.ts';
import type { Hooks } from '../../base/hooks.ts';
import type { Host } from '../../base/host.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Config } from '../../config/config.ts';
import { Registry } from '../../providers/registry.ts';
import type { InProcessProvider } from '../../providers/target.ts';
import type { Store } from '../../store/store.ts';
import type { SessionHooks } from '../hooks.ts';
import type { Run } from '../run.ts';
import { askBeside, type SideQuestion } from './beside.ts';
import { Captures } from './captures.ts';
import { providerOf, requireProvider, requireUsable, withModel } from './choice.ts';
import { compact } from './compaction.ts';
import type { Services } from './exchange.ts';
import { type Judgement, judge } from './judge.ts';
import { Ledger } from './ledger.ts';
import { nextReply, type Prompt } from './reply.ts';

/** Everything between a session and its provider: history, compaction, budget, retries, streaming and usage. */
export interface Models {
  /** Throws a `Fault` of kind `settings` unless `model` (default: the project's) can be run within `budget` (default: the project's). Returns the name of its provider. */
  check(project: string, model?: string, budget?: Settings['budget']): Promise<string>;
  /** Throws a `Fault` of kind `settings` unless the session can go on with the model that it has. */
  checkSession(session: Session): Promise<void>;
  /** As `check`, for a model that the person chooses for a session. No model is the settings' one. */
  checkChoice(session: Session, model: string | undefined, budget?: Settings['budget']): Promise<string>;

  /** Gets the next reply to `run.conversation`, and commits it with its usage. Throws a `Fault` when it gives up. */
  reply(run: Run, prompt: Prompt): Promise<Reply>;
  /** Puts a yes-or-no question about `evidence` to a chat or decision model, at the session's cost. */
  judge(run: Run, ask: { model?: string; question: string; evidence: string }): Promise<Judgement>;
  /** Asks the session's model for a few words while the run goes on. Throws rather than wait, retry or pause. */
  askBeside(run: Run, question: SideQuestion): Promise<string>;
  /** Summarises the run's history now. Returns false if there is nothing to summarise. */
  compact(run: Run, focus?: string): Promise<boolean>;
  /** Adds a provider that lives in this process. It is never listed, and never chosen unless it is named. */
  register(provider: InProcessProvider): void;
  list(project?: string): Promise<ProviderModels[]>;
  /** Lists the models of an endpoint that need not be saved yet. */
  test(name: string, provider: ProviderSettings, key?: string): Promise<ModelChoice[]>;
  captures(sessionId: string): WireCapture[];
  /** The limits on what the session may spend. */
  caps: Ledger['capsOf'];
  share: Ledger['share'];
}

interface Deps {
  host: Pick<Host, 'env' | 'keys'>;
  publish: Publish;
  secrets: Secrets;
  store: Store;
  config: Config;
  hooks: Hooks<SessionHooks>;
}

export function createModels({ host, publish, secrets, store, config, hooks }: Deps): Models {
  const registry = new Registry({ host, secrets });
  const { providers } = registry;
  const services: Services = {
    store,
    secrets,
    hooks,
    registry,
    ledger: new Ledger(store),
    captures: new Captures({ publish, secrets, store }),
  };
  secrets.addSource((project) => providers.hideKeys(config.settings(project)));

  async function listOne(settings: Settings, name: string): Promise<ProviderModels> {
    try {
      const provider = providers.find(settings, name);
      return { provider: name, models: provider ? await registry.list(provider) : [] };
    } catch (error) {
      const named = Object.entries(settings.providers[name]?.models ?? {});
      const models = named.map(([id, { context }]): ModelChoice => ({ id, kind: 'chat', context }));
      return { provider: name, models, error: messageOf(error) };
    }
  }

  async function check(project: string, name?: string, budget?: Settings['budget']): Promise<string> {
    const settings = config.settings(project);
    providers.hideKeys(settings);
    const model = registry.model(settings, name);
    await requireUsable(registry, model, { ...(budget ?? settings.budget), dailyUsd: settings.budget.dailyUsd });
    return model.target.provider.name;
  }

  return {
    check,
    checkSession: async (session) => {
      requireProvider(services, session, config.settings(session.project));
      await check(session.project, session.model);
    },
    checkChoice: async (session, name, budget) => {
      const settings = config.settings(session.project);
      // The settings can still name the removed provider, and then choosing them chooses no other.
      if (!name && settings.model?.startsWith(`${providerOf(services, session, settings)}/`)) {
        requireProvider(services, session, settings);
      }
      return check(session.project, name, budget);
    },

    reply: (run, prompt) => nextReply(services, run, prompt),
    judge: async (run, { model: name, question, evidence }) => {
      if (!name) return withModel(services, run, (model) => judge(services, run, model, question, evidence));
      const model = registry.model(run.settings, name);
      await registry.survey(model);
      return judge(services, run, model, question, evidence);
    },
    askBeside: (run, question) =>
      askBeside(services, run, registry.model(run.settings, run.session.model ?? run.agent.model), question),
    compact: (run, focus) => withModel(services, run, (model) => compact(services, run, model, 'asked', focus)),

    register: (provider) => providers.register(provider),
    list: (project) => {
      const settings = config.settings(project);
      return Promise.all(providers.names(settings).map((name) => listOne(settings, name)));
    },
    test: (name, provider, key) => registry.list(providers.withKey(name, provider, key)),
    caps: (spender) => services.ledger.capsOf(spender),
    share: (spender, parts) => services.ledger.share(spender, parts),
    captures: (sessionId) => services.captures.list(sessionId),
  };
}
