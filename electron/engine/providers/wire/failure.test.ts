import { expect, test } from 'vitest';
import { namedContext, refusal, retryDelay } from './failure.ts';

const to = { provider: 'acme', url: 'http://127.0.0.1/v1/chat/completions', model: 'zebra', hasKey: true };
const read = (status: number, message: string) => refusal(to, status, JSON.stringify({ error: { message } }));

test.each([
  [400, "This model's maximum context length is 40000 tokens. Your messages had 41000 tokens.", 40_000],
  [400, 'prompt is too long: 213462 tokens > 200000 maximum', 200_000],
  [400, 'The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).', 1_048_575],
  [400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens.", 131_072],
  [400, 'Prompt contains 40000 tokens, too large for model with 32768 maximum context length', 32_768],
  [400, 'request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it', 8192],
  [500, 'The model is loaded with context length of only 4096 tokens, which is not enough.', 4096],
  [400, 'Input tokens exceed the configured limit of 272,000 tokens.', 272_000],
  [429, 'Request too large for zebra on tokens per min (TPM): Limit 30000, Requested 45000.', 30_000],
  [400, 'Your input exceeds the context window of this model.', undefined],
  [400, 'Please reduce the length of the messages or completion.', undefined],
  [400, 'Prompt exceeds max length', undefined],
  [422, '`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs` tokens', undefined],
  [413, '', undefined],
])('%i "%s" is an overflow, of a context of %s', (status, message, size) => {
  const { kind, said } = read(status, message);
  expect([kind, namedContext(said)]).toEqual(['overflow', size]);
});

test.each([
  [400, 'ThrottlingException: Too many tokens, please wait before trying again.', 'rate-limit', /limiting/],
  [429, 'You exceeded the token limit for this minute.', 'rate-limit', /limiting/],
  [429, 'insufficient_quota', 'fatal', /no credit/],
  [401, 'Unauthorized', 'settings', /"acme" refused the API key/],
  [400, 'API key not valid. Please pass a valid API key.', 'settings', /API key/],
  [404, 'The model `zebra` does not exist or you do not have access to it.', 'settings', /no model "zebra"/],
  [404, 'Not Found', 'settings', /127\.0\.0\.1\/v1\/chat\/completions.*base URL/],
  [402, 'Insufficient credits', 'fatal', /no credit/],
  [400, 'This request must include the anthropic-workspace-id header.', 'settings', /providers\.acme\.headers/],
  [400, 'tool_use_failed: the model wrote "context length"', 'transient', /tool call/],
  [500, 'Jinja Exception: ids should have length 9', 'refused', /length 9/],
  [404, 'This model is only supported in v1/responses.', 'refused', /responses/],
  [529, 'Overloaded', 'transient', /Overloaded/],
  [400, 'temperature is out of range', 'refused', /temperature/],
])('%i "%s" is of kind %s', (status, message, kind, wording) => {
  expect(read(status, message)).toMatchObject({ kind, message: expect.stringMatching(wording) });
});

test('a 402 that says when to come back is a wait', () => {
  const failure = refusal(to, 402, '{}', new Headers({ 'retry-after': '2' }));
  expect(failure).toMatchObject({ kind: 'rate-limit', delayMs: 2000 });
});

test("a gateway's error page is retried, and a sign-in page is not", () => {
  expect(refusal(to, 502, '<html>Bad Gateway</html>').kind).toBe('transient');
  expect(refusal(to, 403, '<!doctype html>Sign in').message).toMatch(/web page/);
});

test.each([
  [{ 'retry-after': '90' }, '', 90_000],
  [{ 'retry-after': '1', 'retry-after-ms': '250' }, '', 250],
  [{ 'retry-after': new Date(7_200_000).toUTCString() }, '', 7_200_000],
  [{}, 'Please try again in 1h2m3.5s. Visit the docs.', 3_723_500],
  [{}, 'Please try again in 20ms.', 20],
  [{}, 'Retry after 2 minutes and 5 seconds', 125_000],
  [{}, '{"details":[{"retryDelay":"34s"}]}', 34_000],
  [{}, 'Please try again later.', undefined],
])('the delay in %o or "%s" is %s ms', (headers, body, ms) => {
  expect(retryDelay(new Headers(headers), body, 0)).toBe(ms);
});

test.each([
  'Failed to create new sequence: failed to process inputs: image: unknown format',
  'failed to process inputs: png: invalid format: not enough pixel data',
  'Failed to load image or audio file',
])('a 500 that says %j refuses an image, which no retry would cure', (message) => {
  const to = { provider: 'local', url: 'http://localhost/v1', hasKey: false };
  expect(refusal(to, 500, JSON.stringify({ error: { message } })).kind).toBe('refused');
});
