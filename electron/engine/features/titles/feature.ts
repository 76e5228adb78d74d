import { messageOf } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { truncate } from '../../base/truncate.ts';
import type { Models } from '../../sessions/model/models.ts';
import { titleFrom } from '../../sessions/roots.ts';
import type { Run } from '../../sessions/run.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';

/** A prompt that fits the tree as it is needs no other title. */
const FITTING_CHARS = 40;
const PROMPT_CHARS = 2000;
const OUTPUT_TOKENS = 512;
const TIMEOUT_MS = 10_000;

const SYSTEM = `You name the sessions of a coding agent. You are given the request that began one. Do not carry it out.
Answer with a title of two to six words in the request's language, like the subject of a commit, in this form:
<title>Add rate limits to the gateway</title>`;

interface Deps {
  host: Pick<Host, 'log'>;
  store: Store;
  models: Models;
}

/** Names a session beside its first run, whose cost and budget the request counts toward. */
export function titlesFeature({ host, store, models }: Deps): ServingFeature<'titles'> {
  const wanted = new Set<string>();
  const naming = new WeakMap<Run, Promise<void>>();

  async function name(run: Run): Promise<void> {
    const { id, title } = run.session;
    const [prompt = ''] = store.inbox.list(id).flatMap((message) => (message.from === 'person' ? message.text : []));
    if (prompt.trim().length <= FITTING_CHARS || title !== titleFrom(prompt)) return;
    const text = `<request>\n${truncate(prompt, PROMPT_CHARS)}\n</request>`;
    const answer = await models.askBeside(run, {
      system: SYSTEM,
      text,
      maxOutput: OUTPUT_TOKENS,
      timeoutMs: TIMEOUT_MS,
    });
    const given = /<title>\s*["“]?([^<]*?)[."”]*\s*<\/title>/.exec(answer)?.[1];
    // The person may have renamed it meanwhile.
    if (given && store.find(id)?.title === title) store.set(id, { key: 'title', value: titleFrom(given) });
  }

  return {
    handlers: { 'titles.generate': ({ sessionId }) => void wanted.add(store.get(sessionId).id) },
    beforeRun: (run) => {
      if (!wanted.delete(run.session.id) || run.agent.runner || !run.settings.titles) return;
      naming.set(
        run,
        name(run).catch((error: unknown) => host.log('info', `No title was generated: ${messageOf(error)}`)),
      );
    },
    // A session that shows as done spends nothing more.
    onIdle: async (run) => {
      await naming.get(run);
      return undefined;
    },
  };
}
