import { deflateRawSync, inflateRawSync } from 'node:zlib';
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

interface Stored extends WireCapture {
  /** Counts the session's captures of this kind. */
  number: number;
  packed: boolean;
}

/** The raw responses of each session's last replies and failures. */
export class Captures {
  readonly #deps: Deps;
  readonly #next = new WeakMap<Run, typeof KEPT>();

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  get #shelf(): KeyValueTable<Stored> {
    return this.#deps.store.shelf('captures');
  }

  keep(run: Run, model: string, { result, url, status, tape }: Attempt): void {
    const { secrets } = this.#deps;
    const sessionId = run.session.id;
    const failure = result instanceof Failure ? secrets.redact(result.message) : undefined;
    const kind = failure ? 'failure' : 'reply';
    const number = this.#counters(run)[kind]++;
    const text = secrets.redact(tape.text);
    const packed = text.length > PACK_ABOVE_CHARS;
    const frames = packed ? deflateRawSync(text, { level: 1 }).toString('base64') : text;
    const stored = { at: Date.now(), model, url, status, failure, frames, truncated: tape.truncated, number, packed };
    this.#shelf.put(`${sessionId} ${kind} ${number % KEPT[kind]}`, stored, sessionId);
    this.#deps.publish({ type: 'stale', topic: 'models.captures' });
  }

  /** Newest first. */
  list(sessionId: string): WireCapture[] {
    return this.#shelf
      .list(sessionId)
      .sort((a, b) => b.at - a.at || b.number - a.number)
      .map(({ number: _number, packed, frames, ...capture }) => ({
        ...capture,
        frames: packed ? inflateRawSync(Buffer.from(frames, 'base64')).toString() : frames,
      }));
  }

  #counters(run: Run): typeof KEPT {
    const known = this.#next.get(run);
    if (known) return known;
    const next = { reply: 0, failure: 0 };
    for (const { failure, number } of this.#shelf.list(run.session.id)) {
      const kind = failure ? 'failure' : 'reply';
      next[kind] = Math.max(next[kind], number + 1);
    }
    this.#next.set(run, next);
    return next;
  }
}
