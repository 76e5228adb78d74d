import type { ModelChoice } from '#shared/api/models.ts';
import type { Json } from '#shared/calls.ts';
import { countOf, type JsonObject, listOf, objectOf, stringOf } from '../wire/loose.ts';

/** Asks a server's own API, and gives an empty object where there is no such thing. */
type Probe = (path: string, body?: object) => Promise<JsonObject>;

export type LocalServer = 'llama.cpp' | 'LM Studio' | 'Ollama';

export interface Discovered extends ModelChoice {
  server?: LocalServer;
  /** `context` is what the server really runs it with, not only what it could take. */
  loaded?: boolean;
  /** The server says that the model's chat template has no place for tools. */
  dropsTools?: boolean;
}

/** `traits` are a model's type and capabilities, in any server's words. */
export function kindOf(traits: readonly (Json | undefined)[]): ModelChoice['kind'] {
  const has = (pattern: RegExp): boolean => traits.some((trait) => pattern.test(stringOf(trait)));
  if (has(/^decisions?$/)) return 'decision';
  return has(/^embeddings?$/) ? 'embedding' : 'chat';
}

function served(
  server: LocalServer,
  id: Json | undefined,
  traits: (Json | undefined)[],
  running?: Json,
  most?: Json,
): Discovered {
  const context = countOf(running) || countOf(most) || undefined;
  return { server, id: stringOf(id), kind: kindOf(traits), context, loaded: Boolean(countOf(running)) };
}

/** `entries` are those of `/v1/models`. A server with one model answers to any name, such as `only`. */
export async function llamaCppModels(
  probe: Probe,
  entries: JsonObject[],
  only?: string,
): Promise<Discovered[] | undefined> {
  if (!entries.some(({ owned_by, meta }) => owned_by === 'llamacpp' || objectOf(meta).n_ctx)) return undefined;
  const single = entries.length === 1;
  const props = single ? await probe('/props') : {};
  const template = objectOf(props.chat_template_caps);
  return entries.map((entry) => {
    const meta = objectOf(entry.meta);
    const running = objectOf(props.default_generation_settings).n_ctx || meta.n_ctx;
    const id = (single && only) || entry.id;
    const dropsTools = template.supports_tools === false && template.supports_tool_calls === false;
    return { ...served('llama.cpp', id, [], running, meta.n_ctx_train), dropsTools };
  });
}

/** Reads `/api/v1/models`, or the `/api/v0/models` of versions before 0.4. */
export async function lmStudioModels(probe: Probe): Promise<Discovered[] | undefined> {
  const current = listOf((await probe('/api/v1/models')).models).map(objectOf);
  if (current.some(({ key }) => key)) {
    return current.map(({ key, type, loaded_instances, max_context_length }) => {
      const config = objectOf(objectOf(listOf(loaded_instances)[0]).config);
      return served('LM Studio', key, [type], config.context_length, max_context_length);
    });
  }
  const older = listOf((await probe('/api/v0/models')).data).map(objectOf);
  if (!older.some(({ state }) => state)) return undefined;
  return older.map((model) =>
    served('LM Studio', model.id, [model.type], model.loaded_context_length, model.max_context_length),
  );
}

export async function ollamaModels(probe: Probe, only?: string): Promise<Discovered[] | undefined> {
  const names = listOf((await probe('/api/tags')).models).map((model) => stringOf(objectOf(model).name));
  if (!names.some(Boolean)) return undefined;
  const running = listOf((await probe('/api/ps')).models).map(objectOf);
  const wanted = names.filter((name) => !only || name === only || name === `${only}:latest`);
  return Promise.all(
    wanted.map(async (name) => {
      const { capabilities, parameters, model_info } = await probe('/api/show', { model: name });
      const info = objectOf(model_info);
      const set = Number(/^num_ctx\s+(\d+)/m.exec(stringOf(parameters))?.[1]);
      const most = set || info[`${stringOf(info['general.architecture'])}.context_length`];
      const traits = listOf(capabilities);
      const loaded = running.find((model) => model.name === name)?.context_length;
      return {
        ...served('Ollama', name, traits, loaded, most),
        dropsTools: traits.length > 0 && !traits.includes('tools'),
      };
    }),
  );
}
