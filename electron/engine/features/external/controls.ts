import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { type AgentOffer, type AgentOption, MODE_OPTION } from '#shared/external.ts';
import type { Run } from '../../sessions/run.ts';
import type { Dialect } from './dialects.ts';
import { type Link, Refusal } from './link.ts';

/** What an agent says of a session that it has opened. */
export interface Opened {
  sessionId: string;
  modes?: acp.SessionModeState | null;
  configOptions?: acp.SessionConfigOption[] | null;
}

/** How agents listed their models before ACP had options. */
const listedModels = z.object({
  models: z.object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), name: z.string(), description: z.string().nullish() })),
  }),
});

function choiceOf(value: string, named: { name: string; description?: string | null }): AgentOption['values'][number] {
  return { value, label: named.name, description: named.description ?? undefined };
}

function optionsOf(given: acp.SessionConfigOption[]): AgentOption[] {
  return given.flatMap((option) => {
    if (option.type !== 'select') return [];
    const { id, name, category, currentValue: current } = option;
    const values = option.options.flatMap((one) => ('group' in one ? one.options : one));
    return {
      id,
      name,
      category: category ?? undefined,
      current,
      values: values.map((one) => choiceOf(one.value, one)),
    };
  });
}

export function isRestricted({ settings }: Run): boolean {
  return settings.permissions.rules.some(({ action }) => action !== 'allow');
}

/** The mode, model, other options and slash commands of a session in an external agent. */
export class Controls {
  commands: AgentOffer['commands'] | undefined;
  readonly #link: Link;
  #sessionId = '';
  #options: AgentOption[] = [];
  /** These two have requests of their own. */
  #mode: AgentOption | undefined;
  #model: AgentOption | undefined;

  constructor(link: Link) {
    this.#link = link;
  }

  get options(): AgentOption[] {
    const others = this.#options.filter(({ id }) => !(this.#mode && id === MODE_OPTION));
    return [this.#model ?? [], others, this.#mode ?? []].flat();
  }

  get mode(): AgentOption | undefined {
    return this.options.find(({ id }) => id === MODE_OPTION);
  }

  get model(): AgentOption | undefined {
    return this.options.find(({ category }) => category === 'model');
  }

  open(opened: Opened): void {
    const { sessionId, modes, configOptions } = opened;
    this.#sessionId = sessionId;
    this.#options = optionsOf(configOptions ?? []);
    if (modes) {
      const values = modes.availableModes.map((mode) => choiceOf(mode.id, mode));
      this.#mode = { id: MODE_OPTION, name: 'Mode', category: 'mode', current: modes.currentModeId, values };
    }
    const models = listedModels.safeParse(opened).data?.models;
    if (models && !this.model) {
      const values = models.availableModels.map((model) => choiceOf(model.modelId, model));
      this.#model = { id: 'model', name: 'Model', category: 'model', current: models.currentModelId, values };
    }
  }

  hear(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'current_mode_update') this.#noteMode(update.currentModeId);
    if (update.sessionUpdate === 'config_option_update') {
      this.#options = optionsOf(update.configOptions);
      this.#noteMode(this.#options.find(({ id }) => id === MODE_OPTION)?.current);
    }
    if (update.sessionUpdate === 'available_commands_update') {
      this.commands = update.availableCommands.map(({ name, description, input }) => ({
        name,
        description: description.slice(0, 300),
        argumentHint: input?.hint,
      }));
    }
  }

  /** The person's own choice of its mode counts only where ours lets edits go ahead. */
  chosenMode({ mode, session }: Run): string | undefined {
    return mode === 'plan' || mode === 'ask' ? undefined : session.external?.choices?.[MODE_OPTION];
  }

  /** Puts the agent in the mode that answers to ours. Returns whether that changed it. */
  async holdMode(run: Run, dialect: Dialect): Promise<boolean> {
    const option = this.mode;
    if (!option) return false;
    const wanted =
      this.chosenMode(run) ??
      dialect.modeFor({ mode: run.mode, restricted: isRestricted(run), current: option.current });
    if (wanted === undefined || wanted === option.current) return false;
    await this.#set(run, option, wanted);
    return true;
  }

  /** The model comes first, since the other options' values depend on it. */
  async applyChoices(run: Run): Promise<void> {
    const { external, model, effort } = run.session;
    const choices = external?.choices ?? {};
    const wantedModel = this.model && (choices[this.model.id] ?? model);
    if (this.model && wantedModel && wantedModel !== this.model.current) await this.#set(run, this.model, wantedModel);
    for (const option of this.options) {
      const wanted = choices[option.id] ?? (option.category === 'thought_level' ? effort : undefined);
      if (!wanted || wanted === option.current || option.id === MODE_OPTION || option.category === 'model') continue;
      if (option.values.some(({ value }) => value === wanted)) await this.#set(run, option, wanted);
      else run.warnOnce(option.id, `${option.name} stays at "${option.current}": this model has no "${wanted}".`);
    }
  }

  #noteMode(current: string | undefined): void {
    if (this.#mode && current) this.#mode = { ...this.#mode, current };
  }

  async #set(run: Run, option: AgentOption, value: string): Promise<void> {
    const [link, sessionId, seconds] = [this.#link, this.#sessionId, run.settings.stream.idleSeconds];
    try {
      if (option === this.#mode) {
        await link.request('session/set_mode', { sessionId, modeId: value }, seconds, run.signal);
        this.#noteMode(value);
      } else if (option === this.#model) {
        await link.extension('session/set_model', { sessionId, modelId: value }, seconds, run.signal);
        this.#model = { ...option, current: value };
      } else {
        const change = { sessionId, configId: option.id, value };
        const { configOptions } = await link.request('session/set_config_option', change, seconds, run.signal);
        this.#options = optionsOf(configOptions);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const offered = option.values.map((one) => one.value).join(', ');
      throw new Fault(`${option.name} could not be set to "${value}". ${error.message}\nIt offers: ${offered}.`);
    }
  }
}
