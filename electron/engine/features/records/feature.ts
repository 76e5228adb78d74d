import { messageOf } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { lastAnswer } from '../../sessions/answer.ts';
import type { ServingFeature } from '../feature.ts';
import { digestOf } from './digest.ts';
import { exportTree } from './export.ts';
import { findIn } from './find.ts';
import { type PageDeps, pageOf, promptsOf } from './pages.ts';
import { SearchIndex } from './search-index.ts';
import { Timelines } from './timeline.ts';

const INDEX_AFTER_MS = 3000;

interface Deps extends PageDeps {
  host: Pick<Host, 'folders' | 'answers' | 'log'>;
}

export function recordsFeature(deps: Deps): ServingFeature<'records' | 'transcript'> {
  const { store, host } = deps;
  const index = new SearchIndex(store, host.folders.data);
  const timelines = new Timelines(store);
  let timer: NodeJS.Timeout | undefined;

  function indexSoon(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      index.catchUp().catch((error) => host.log('warn', `Indexing for search: ${messageOf(error)}`));
    }, INDEX_AFTER_MS).unref();
  }
  // Only a window searches, so only a window pays for the index.
  if (host.answers === 'everything') {
    store.onEvent(indexSoon);
    indexSoon();
  }

  return {
    handlers: {
      'transcript.page': ({ sessionId, ...at }) => pageOf(deps, sessionId, at),
      'transcript.prompts': ({ sessionId }) => promptsOf(store, sessionId),
      'transcript.events': ({ sessionId }) => store.log.range(sessionId, 0),
      'transcript.answer': ({ sessionId }) => lastAnswer(store, sessionId),
      'records.search': ({ query, sessionId }) => (sessionId ? findIn(store, sessionId, query) : index.search(query)),
      'records.timeline': ({ treeId }) => timelines.of(treeId),
      'records.digest': ({ since }) => digestOf(store, since),
      'records.export': ({ treeId, format }) => exportTree(store, treeId, format),
    },
    onDelete: ({ id }) => index.forget(id),
    close: () => {
      clearTimeout(timer);
      index.close();
    },
  };
}
