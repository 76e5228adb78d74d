import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { z } from 'zod';
import type { WireCapture } from '#shared/api/models.ts';
import type { Publish } from '#shared/push.ts';
import type { Secrets } from '../../base/secrets.ts';
import { Failure } from '../../providers/wire/failure.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Run } from '../run.ts';
import type { Attempt } from './attempt.ts';

const KEPT = { reply: 3, failure: 20 };
/** Frames repeat themselves so much that packing is cheaper than writing, once there are more than a few. */
const PACK_ABOVE_CHARS = 4096;

interface Deps {
  publish: Publish;
  secrets: Secrets;
  store: Store;
}

const storedSchema = z.object({
  at: z.number(),
  model: z.string(),
  url: z.string(),
  status: z.number().optional(),
  failure: z.string().optional(),
  frames: z.string(),
  truncated: z.boolean(),
  /** Counts the session's captures of this kind. */
  number: z.number(),
  packed: z.boolean(),
});

/** The raw responses of each session's last replies and failures. */
export class Captures {
  readonly #deps: Deps;
  readonly #table: KeyValueTable<z.infer<typeof storedSchema>>;

  constructor(deps: Deps) {
    this.#deps = deps;
    this.#table = deps.store.table('captures', storedSchema);
  }

  keep(run: Run, model: string, { result, url, status, buffer }: Attempt): void {
    const { secrets } = this.#deps;
    const sessionId = run.session.id;
    const failure = result instanceof Failure ? secrets.redact(result.message) : undefined;
    const kind = failure ? 'failure' : 'reply';
    run.wire.nextCapture ??= this.#nextNumbers(sessionId);
    const number = run.wire.nextCapture[kind]++;
    const text = secrets.redact(buffer.text);
    const packed = text.length > PACK_ABOVE_CHARS;
    const frames = packed ? deflateRawSync(text, { level: 1 }).toString('base64') : text;
    const stored = { at: Date.now(), model, url, status, failure, frames, truncated: buffer.truncated, number, packed };
    this.#table.put(`${sessionId} ${kind} ${number % KEPT[kind]}`, stored, sessionId);
    this.#deps.publish({ type: 'stale', topic: 'models.captures' });
  }

  /** Newest first. */
  list(sessionId: string): WireCapture[] {
    return this.#table
      .list(sessionId)
      .sort((a, b) => b.at - a.at || b.number - a.number)
      .map(({ number: _number, packed, frames, ...capture }) => ({
        ...capture,
        frames: packed ? inflateRawSync(Buffer.from(frames, 'base64')).toString() : frames,
      }));
  }

  #nextNumbers(sessionId: string): typeof KEPT {
    const next = { reply: 0, failure: 0 };
    for (const { failure, number } of this.#table.list(sessionId)) {
      const kind = failure ? 'failure' : 'reply';
      next[kind] = Math.max(next[kind], number + 1);
    }
    return next;
  }
}
