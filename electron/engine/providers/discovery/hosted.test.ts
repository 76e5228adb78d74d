// Providers whose list of models needs more than a GET with a bearer token. Each answers from this process.
import { expect, test } from 'vitest';
import { Secrets } from '../../base/secrets.ts';
import { Endpoint } from '../endpoint.ts';
import { discover } from './discover.ts';

function listAt(baseURL: string, answer: (url: URL, headers: Headers) => object | undefined) {
  const fetch = async (url: string, { headers }: RequestInit) => {
    const body = answer(new URL(url), new Headers(headers));
    return Response.json(body ?? { error: 'Unauthorized' }, { status: body ? 200 : 401 });
  };
  const provider = { name: 'acme', baseURL, key: 'k-0123456789', fetch };
  return discover(new Endpoint(provider, fetch), provider, new Secrets());
}

test("Anthropic's list is asked for whole, with its own headers", async () => {
  const models = await listAt('https://api.anthropic.com/v1', ({ searchParams }, headers) =>
    headers.get('x-api-key') && headers.get('anthropic-version') && searchParams.get('limit') === '1000'
      ? { data: [{ id: 'claude', type: 'model', max_input_tokens: 200_000 }] }
      : undefined,
  );
  expect(models).toEqual([{ id: 'claude', kind: 'chat', context: 200_000 }]);
});

test("a wrong key is noticed although OpenRouter's list is public", async () => {
  const listing = listAt('https://openrouter.ai/api/v1', ({ pathname }) =>
    pathname.endsWith('/models') ? { data: [] } : undefined,
  );
  await expect(listing).rejects.toThrow('refused the API key');
});

test("Gemini's models are named as its requests and prices name them", async () => {
  const list = () => ({ data: [{ id: 'models/gemini' }] });
  expect(await listAt('https://generativelanguage.googleapis.com/v1beta/openai', list)).toMatchObject([
    { id: 'gemini' },
  ]);
});
