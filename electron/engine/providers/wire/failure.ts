import type { Json } from '#shared/calls.ts';
import { countOf, objectOf, parseJson, stringOf } from './loose.ts';

export type FailureKind =
  /** The same request may well work. */
  | 'transient'
  | 'rate-limit'
  /** The request is larger than the model's context. */
  | 'overflow'
  /** The server objects to something in the request. */
  | 'refused'
  /** Nothing listens at the address. */
  | 'unreachable'
  /** A wrong key, URL or model name. */
  | 'settings'
  | 'fatal'
  /** The person asked to try again now. */
  | 'nudged';

/** Why one attempt gave no reply. */
export class Failure extends Error {
  readonly kind: FailureKind;
  /** The server's own words. */
  readonly said: string;
  readonly delayMs: number | undefined;

  constructor(kind: FailureKind, message: string, { said = '', delayMs }: { said?: string; delayMs?: number } = {}) {
    super(message);
    this.kind = kind;
    this.said = said;
    this.delayMs = delayMs;
  }
}

/** What a message needs in order to name the setting at fault. */
export interface Addressee {
  provider: string;
  url: string;
  model?: string;
  hasKey: boolean;
}

const MAX_SAID_CHARS = 600;
const OVERFLOW =
  /context[ _-]?(length|window|size|limit)|exceed\w* .{0,30}context|(prompt|input|request|conversation|message)s? (is |are |was )?too (long|large)|too many (input |prompt )?tokens|(input|prompt) (token count|tokens?|length).{0,40}exceed|maximum (prompt|input) length|reduce the length|token limit|max_model_len|maximum model length|range of input length|request_too_large|exceeds? (the )?max\w* (length|number of tokens)|max_new_tokens\W+must be <=/i;
const THROTTLED =
  /rate[ _-]?limit|too many (\w+ )?requests|throttl|per[ -](min|hour|day)|\b[TR]P[MD]\b|please wait|resource.exhausted/i;
const NO_CREDIT = /insufficient[_ ](quota|balance|credits?|funds)|credit balance|billing_hard_limit/i;
const BAD_KEY =
  /(invalid|incorrect|missing|expired)[ _](x-)?api[ _-]?key|api[ _]key (is )?(not valid|invalid|expired)/i;
const BAD_MODEL =
  /model_not_found|not_found_error.{0,20}"model: |(unknown|invalid|no such|not a valid) model|model\b.{0,120}(not found|not exist|not available)/i;
const CANNOT_TAKE = /not supported|must alternate|raise_exception|jinja|failed to (process inputs|load image)/i;

export function isWebPage(body: string): boolean {
  return /^\s*</.test(body);
}

export function webPage({ url }: Addressee): Failure {
  return new Failure(
    'settings',
    `${url} answered with a web page (HTML), not an API. Check the base URL, which usually ends in /v1, and whether a proxy wants you to sign in.`,
  );
}

function wordsOf(body: Json | undefined): string {
  if (Array.isArray(body)) return body.map(wordsOf).join('; ');
  if (typeof body === 'string') return body;
  const { error, message, detail, metadata } = objectOf(body);
  const own = (error ? wordsOf(error) : '') || stringOf(message) || (detail ? wordsOf(detail) : '');
  return [own || JSON.stringify(body ?? ''), stringOf(objectOf(metadata).raw)].filter(Boolean).join(': ');
}

/** Reads an error response. Without `headers`, the status was only inferred, and is not quoted. */
export function refusal(to: Addressee, status: number, body: string, headers?: Headers): Failure {
  const page = isWebPage(body);
  const words = page ? 'a web page' : wordsOf(parseJson(body) ?? body).trim();
  const quoted = [headers && status, words.slice(0, MAX_SAID_CHARS)].filter(Boolean).join(': ');
  const said = page ? '' : body;
  const fail = (kind: FailureKind, message: string): Failure =>
    new Failure(kind, `${message} (${quoted})`, { said, delayMs: retryDelay(headers, said) });
  const who = `The provider "${to.provider}"`;

  if (status >= 300 && status < 400) {
    return fail('settings', `${to.url} redirects to ${headers?.get('location') ?? 'elsewhere'}. Correct the base URL.`);
  }
  if (page && status < 500 && ![408, 413, 429].includes(status)) return webPage(to);
  // OpenRouter sets credit aside for each open request, and says when some will be free again.
  if (status === 402 && (headers?.has('retry-after') || /in.flight/i.test(said))) {
    return fail('rate-limit', `${who} is holding the key's credit for open requests.`);
  }
  if (/anthropic-workspace-id/i.test(said)) {
    const setting = `providers.${to.provider}.headers`;
    return fail('settings', `${who} needs a workspace for this key. Set "anthropic-workspace-id" in ${setting}.`);
  }
  // The body holds the model's own words, which must not be read as the server's.
  if (/tool_use_failed/.test(said)) return fail('transient', `${who} could not read the model's tool call.`);
  if (status === 402 || NO_CREDIT.test(said)) return fail('fatal', `${who} has no credit left for this key.`);
  if (status === 401 || BAD_KEY.test(said)) {
    return fail('settings', to.hasKey ? `${who} refused the API key.` : `${who} needs an API key, and none is set.`);
  }
  // No wait lets through a request that is larger than a whole minute's allowance.
  if (/request too large/i.test(said)) return fail('overflow', 'The request is too large for the model.');
  if (status === 429 || THROTTLED.test(said)) return fail('rate-limit', `${who} is limiting requests.`);
  if (status === 413 || OVERFLOW.test(said)) return fail('overflow', 'The request is too large for the model.');
  // Local servers report what their chat template cannot do, or an image that they cannot read, as their own failure.
  if (status === 500 && CANNOT_TAKE.test(said)) return fail('refused', `${who} refused the request.`);
  if (status === 408 || status === 409 || (status >= 500 && status !== 501)) return fail('transient', `${who} failed.`);
  if (/only.{0,40}\/responses/i.test(said)) return fail('refused', `${who} refused the request.`);
  if (to.model && BAD_MODEL.test(said)) return fail('settings', `${who} has no model "${to.model}".`);
  if (status === 403) return fail('settings', `${who} does not allow this request with this API key.`);
  if ([404, 405, 501].includes(status) && !/image/i.test(said)) {
    return fail(
      'settings',
      `Nothing answers at ${to.url}. Check the base URL${to.model ? ' and the model name' : ''}.`,
    );
  }
  return fail('refused', `${who} refused the request.`);
}

/** Reads an error object that arrived inside a 200. */
export function errorInStream(to: Addressee, error: Json): Failure {
  const { code, status, type } = objectOf(error);
  const body = JSON.stringify(error);
  const given = countOf(Number(code)) ?? countOf(status) ?? 0;
  const implied = /invalid|not_found/.test(`${type} ${code}`) || BAD_MODEL.test(body) ? 400 : 500;
  // LM Studio answers a path that it does not know with a 200.
  if (/unexpected endpoint/i.test(body)) return refusal(to, 404, body);
  return refusal(to, given >= 400 && given < 600 ? given : implied, body);
}

export function connectionFailure({ url }: Addressee, error: unknown): Failure {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  const why = (error instanceof Error && error.message) || code || String(error);
  if (['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'ENETUNREACH'].includes(code)) {
    return new Failure(
      'unreachable',
      `Could not reach ${url} (${why}). Check the base URL, and that the server is running.`,
    );
  }
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^EPROTO$|WRONG_VERSION|^HPE_INVALID_CONSTANT$/.test(code)) {
    return new Failure('settings', `Could not open a connection to ${url} (${why.trim()}). Check the base URL.`);
  }
  return new Failure('transient', `The connection to ${url} broke (${why}).`);
}

const CONTEXT_SIZES = [
  /(?:maximum|max)[ _](?:context|prompt|input|model)[ _](?:length|len|size|window)\D{0,12}(\d[\d,]{2,})/i,
  /context (?:length|size|window|limit) (?:of|is|\()\D{0,8}(\d[\d,]{2,})/i,
  /> (\d[\d,]{2,}) maximum|(\d[\d,]{2,}) maximum context/i,
  /"n_ctx":\s*(\d{3,})|tokens allowed \((\d{3,})\)|limit(?: of|:)? (\d[\d,]{2,})/i,
];

/** The size of the model's context, where an overflow message gives it. */
export function namedContext(said: string): number | undefined {
  for (const pattern of CONTEXT_SIZES) {
    const digits = pattern.exec(said)?.slice(1).find(Boolean);
    if (digits) return Number(digits.replaceAll(',', ''));
  }
  return undefined;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SPAN = /(\d+(?:\.\d+)?) ?(ms|milli|s|m|h|d)[a-z]*/gi;
const IN_WORDS = /(?:again|retry|resets?|wait)(?: (?:in|after|for))? ((?:\d+(?:\.\d+)? ?[a-z]+(?:,? (?:and )?)?)+)/i;
const IN_FIELD = /"(?:retry_?delay|retry_?after(?:_seconds)?|resets_in_seconds)":\s*"?(\d+(?:\.\d+)?)/i;

function spanMs(text: string): number | undefined {
  let total: number | undefined;
  for (const [, amount, unit = ''] of text.matchAll(SPAN)) {
    total = (total ?? 0) + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 1);
  }
  return total;
}

/** How long a server asked us to wait: in a header, as seconds or a date, or only in the body. */
export function retryDelay(headers: Headers | undefined, body: string, now = Date.now()): number | undefined {
  const after = headers?.get('retry-after') || undefined;
  const delay = [
    Number(headers?.get('retry-after-ms') || undefined),
    Number(after) * 1000,
    Date.parse(after ?? '') - now,
    Number(IN_FIELD.exec(body)?.[1]) * 1000,
    spanMs(IN_WORDS.exec(body)?.[1] ?? ''),
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}
