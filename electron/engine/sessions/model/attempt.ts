import { ClosedAsReused, NotSent } from '../../base/http.ts';
import type { Secrets } from '../../base/secrets.ts';
import { MAX_CALLS, MAX_REPLY_CHARS } from '../../providers/limits.ts';
import type { Model } from '../../providers/model.ts';
import type { Counts, Decoded, Decoder, OutputListener } from '../../providers/wire/decoder.ts';
import { connectionFailure, Failure, refusal } from '../../providers/wire/failure.ts';
import { FrameReader, ResponseBuffer, readBody } from '../../providers/wire/response-body.ts';
import type { Run } from '../run.ts';

export interface Sending {
  path: string;
  body: Buffer;
  headers?: Record<string, string>;
  decoder(hear: OutputListener): Decoder;
  /** The draft that output goes to. Without one, nobody watches this reply. */
  draftId?: string;
}

export interface Attempt {
  result: Decoded | Failure;
  counts: Counts | undefined;
  /** How much output came, for where nothing was counted. */
  outputChars: number;
  url: string;
  /** The server may have seen the request. */
  sent: boolean;
  status: number | undefined;
  buffer: ResponseBuffer;
}

/** How long a stream that has given its finish reason and its usage may stay open. */
const LINGER_MS = 5000;

function checkSize(chars: number, calls: number): void {
  if (chars > MAX_REPLY_CHARS) {
    throw new Failure('fatal', `The reply passed the limit of ${MAX_REPLY_CHARS.toLocaleString('en')} characters.`);
  }
  if (calls > MAX_CALLS) throw new Failure('fatal', `The reply passed the limit of ${MAX_CALLS} calls.`);
}

/** Sends a request once. It always settles: by a reply, a failure, a stall, Stop, or the person's "retry now". */
export async function attempt(run: Run, model: Model, sending: Sending, secrets: Secrets): Promise<Attempt> {
  const { endpoint, target } = model;
  const to = endpoint.addressee(target.provider.name, sending.path, target.id);
  const { outputSeconds } = run.settings.stream;
  // A local server sends nothing while it reads a prompt, and Ollama nothing while it composes a call.
  const idleSeconds = Math.max(run.settings.stream.idleSeconds, model.local ? outputSeconds : 0);
  const controller = new AbortController();
  const stall = (ms: number, message: string): NodeJS.Timeout =>
    setTimeout(() => controller.abort(new Failure('transient', message)), ms);
  // Keep-alive comments can go on for ever, so bytes and output each have a clock.
  const bytesClock = stall(idleSeconds * 1000, `The provider sent nothing for ${idleSeconds} s.`);
  const outputClock = stall(outputSeconds * 1000, `The model produced no output for ${outputSeconds} s.`);
  let linger: NodeJS.Timeout | undefined;
  const stop = (): void => controller.abort(new Failure('fatal', 'The request was stopped.'));
  if (run.signal.aborted) stop();
  run.signal.addEventListener('abort', stop);
  const stopListening = run.onNudge(() => controller.abort(new Failure('nudged', 'Retried on request.')));

  let words = 0;
  let argumentTotal = 0;
  let heard = false;
  const decoder = sending.decoder(({ argumentChars = 0, ...more }) => {
    words += (more.text?.length ?? 0) + (more.reasoning?.length ?? 0);
    argumentTotal += argumentChars;
    checkSize(words, more.receiving ?? 0);
    heard = true;
    outputClock.refresh();
    clearTimeout(linger);
    linger = undefined;
    if (sending.draftId && (more.text || more.reasoning || more.receiving)) run.stream(sending.draftId, more);
    else run.pulse();
  });
  const frames = new FrameReader(decoder, to);
  const buffer = new ResponseBuffer();
  let status: number | undefined;
  let sent = true;

  // llama.cpp closes its connection after a stream, unannounced, and a quick next request crosses that.
  const send = (): Promise<Response> =>
    endpoint
      .send(sending.path, sending.body, controller.signal, sending.headers)
      .catch((error: unknown) => (error instanceof ClosedAsReused ? send() : Promise.reject(error)));

  async function receive(): Promise<void> {
    const response = await send();
    // The catalogue loads while the model thinks. If that fails, it shows when the reply is priced.
    void Promise.allSettled([model.price()]);
    status = response.status;
    bytesClock.refresh();
    const take = (text: string): boolean => {
      bytesClock.refresh();
      buffer.add(text);
      if (!response.ok) return true;
      frames.push(text);
      // Keep-alives do not put off the end of a whole reply; only more output does.
      if (decoder.state === 'ended' && decoder.counts) linger ??= stall(LINGER_MS, 'The stream lingered.');
      return !frames.done;
    };
    await readBody(response, take, controller.signal);
    if (!response.ok) throw refusal(to, status, secrets.redact(buffer.text), response.headers);
    frames.end();
    if (!heard && decoder.state === 'open') throw new Failure('transient', 'The provider sent an empty stream.');
  }

  function explain(thrown: unknown): Failure | undefined {
    sent = !(thrown instanceof NotSent);
    if (thrown instanceof Failure && !controller.signal.aborted) return thrown;
    // What befalls a connection after its reply is whole does not matter.
    if (decoder.state === 'ended' && !run.signal.aborted) return undefined;
    const { reason } = controller.signal;
    return reason instanceof Failure ? reason : connectionFailure(to, thrown);
  }

  const failure = await receive().then(() => undefined, explain);
  for (const timer of [bytesClock, outputClock, linger]) clearTimeout(timer);
  run.signal.removeEventListener('abort', stop);
  stopListening();
  const outputChars = words + argumentTotal;
  return {
    result: failure ?? decoder.finish(),
    counts: decoder.counts,
    outputChars,
    url: to.url,
    sent,
    status,
    buffer,
  };
}
