import type { ModelChoice } from '#shared/api/models.ts';
import type { Json } from '#shared/calls.ts';
import { countOf, type JsonObject, listOf, objectOf, stringOf } from '../wire/loose.ts';

/** Asks a server's own API, and gives an empty object where there is no such thing. */
type Probe = (path: string, body?: object) => Promise<JsonObject>;

interface Served extends ModelChoice {
  loaded: boolean;
}

/** `traits` are a model's type and capabilities, in any server's words. */
export function kindOf(traits: readonly (Json | undefined)[]): ModelChoice['kind'] {
  const has = (pattern: RegExp): boolean => traits.some((trait) => pattern.test(stringOf(trait)));
  if (has(/^decisions?$/)) return 'decision';
  return has(/^embeddings?$/) ? 'embedding' : 'chat';
}

function served(id: Json | undefined, traits: (Json | undefined)[], running?: Json, most?: Json): Served {
  const context = countOf(running) || countOf(most) || undefined;
  return { id: stringOf(id), kind: kindOf(traits), context, loaded: Boolean(countOf(running)) };
}

/** Reads `/api/v1/models`, or the `/api/v0/models` of versions before 0.4. */
export async function lmStudioModels(probe: Probe): Promise<Served[] | undefined> {
  const current = listOf((await probe('/api/v1/models')).models).map(objectOf);
  if (current.some(({ key }) => key)) {
    return current.map(({ key, type, loaded_instances, max_context_length }) => {
      const config = objectOf(objectOf(listOf(loaded_instances)[0]).config);
      return served(key, [type], config.context_length, max_context_length);
    });
  }
  const older = listOf((await probe('/api/v0/models')).data).map(objectOf);
  if (!older.some(({ state }) => state)) return undefined;
  return older.map((model) => served(model.id, [model.type], model.loaded_context_length, model.max_context_length));
}

export async function ollamaModels(probe: Probe, only?: string): Promise<Served[] | undefined> {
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
      return served(name, listOf(capabilities), running.find((model) => model.name === name)?.context_length, most);
    }),
  );
}
