import type { Json } from '#shared/calls.ts';
import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Endpoint } from '../endpoint.ts';
import { MAX_RESPONSE_BYTES } from '../limits.ts';
import type { Provider, Target } from '../target.ts';
import { connectionFailure, Failure, isWebPage, refusal, webPage } from '../wire/failure.ts';
import { countOf, type JsonObject, listOf, objectOf, parseJson, stringOf } from '../wire/loose.ts';
import { readText } from '../wire/response-body.ts';
import { type Discovered, kindOf, llamaCppModels, lmStudioModels, ollamaModels } from './local-servers.ts';

const TIMEOUT_MS = 15_000;
/** A session waits for this answer, which a local server gives at once. */
const SURVEY_TIMEOUT_MS = 5000;
/** Lists hold speech and image models too, and mark them in no other way. */
const NOT_TEXT = /\b(tts|whisper|transcribe|realtime|dall-e|gpt-image|sora|moderation)\b/i;

/** Whether a provider's port or name says that it is a local server, before it has been asked. */
export function isLocalServer({ name, baseURL }: Provider): boolean {
  return /:(1234|11434)(\/|$)/.test(baseURL) || /ollama|lm.?studio|llama.?cpp/i.test(name);
}

export function isSelfHosted(provider: Provider): boolean {
  return !provider.fetch && (provider.baseURL.startsWith('http:') || isLocalServer(provider));
}

function listed(entry: JsonObject, host: string): Discovered {
  const id = host.endsWith('.googleapis.com') ? stringOf(entry.id).replace(/^models\//, '') : stringOf(entry.id);
  const context =
    entry.context_length ??
    entry.max_model_len ??
    entry.context_window ??
    entry.max_context_length ??
    entry.max_input_tokens;
  const traits = [entry.type, ...listOf(entry.capabilities), ...listOf(objectOf(entry.architecture).output_modalities)];
  return { id, kind: /embed/i.test(id) ? 'embedding' : kindOf(traits), context: countOf(context) || undefined };
}

/** Throws a `Fault` that names what is wrong. */
async function askJson(
  endpoint: Endpoint,
  provider: Provider,
  secrets: Secrets,
  { path, body, signal }: { path: string; body?: object; signal: AbortSignal },
): Promise<Json | undefined> {
  const to = endpoint.addressee(provider.name, path);
  try {
    const response = await endpoint.send(path, body && JSON.stringify(body), signal);
    const text = await readText(response, MAX_RESPONSE_BYTES);
    if (!response.ok) throw refusal(to, response.status, secrets.redact(text), response.headers);
    if (isWebPage(text)) throw webPage(to);
    return parseJson(text);
  } catch (error) {
    if (signal.aborted) throw new Fault(`${to.url} did not answer in time.`, 'settings');
    const failure = error instanceof Failure ? error : connectionFailure(to, error);
    throw new Fault(secrets.redact(failure.message), 'settings');
  }
}

/** Where a local server's own API is. */
function rootOf(endpoint: Endpoint, provider: Provider): string {
  return endpoint.addressee(provider.name, '/').url.replace(/(\/v1)?\/$/, '');
}

/** A request without a prompt only loads the model. A failure is left for the request that follows to name. */
export async function loadOllamaModel(
  endpoint: Endpoint,
  { provider, id }: Target,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<void> {
  const path = `${rootOf(endpoint, provider)}/api/generate`;
  await askJson(endpoint, provider, secrets, { path, body: { model: id, stream: false }, signal }).catch(rethrowBug);
}

/** Lists a provider's models. Only the host of its base URL is contacted. Throws a `Fault` that names what is wrong. */
export async function discover(
  endpoint: Endpoint,
  provider: Provider,
  secrets: Secrets,
  only?: string,
): Promise<Discovered[]> {
  const signal = AbortSignal.timeout(only && isSelfHosted(provider) ? SURVEY_TIMEOUT_MS : TIMEOUT_MS);
  const ask = (path: string, body?: object): Promise<Json | undefined> =>
    askJson(endpoint, provider, secrets, { path, body, signal });

  const { host } = new URL(provider.baseURL);
  // Its list is public, so listing alone would pass a wrong key.
  if (host === 'openrouter.ai' && !only) await ask('/key');
  const answer = await ask('/models');
  const entries = Array.isArray(answer) ? answer : objectOf(answer).data;
  // Ollama without any model says `null`.
  if (entries !== null && !Array.isArray(entries)) {
    const { url } = endpoint.addressee(provider.name, '/models');
    throw new Fault(`${url} gave no list of models. Check the base URL, which usually ends in /v1.`, 'settings');
  }
  if (isSelfHosted(provider)) {
    const probe = async (path: string, body?: object): Promise<JsonObject> =>
      objectOf(await ask(rootOf(endpoint, provider) + path, body).catch(rethrowBug));
    const own =
      (await llamaCppModels(probe, listOf(entries).map(objectOf), only)) ??
      (await lmStudioModels(probe)) ??
      (await ollamaModels(probe, only));
    if (own) return own;
  }
  return listOf(entries)
    .map((entry) => listed(objectOf(entry), host))
    .filter(({ id }) => id && !NOT_TEXT.test(id))
    .sort((a, b) => a.id.localeCompare(b.id));
}
