import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Store } from '../../store/store.ts';
import { formatSchema, saveVersion, versionsOf } from './versions.ts';

const MAX_CHARS = 1_000_000;

export function publishArtifactTool(store: Store, secrets: Secrets): Tool {
  return defineTool({
    name: 'publish_artifact',
    description:
      'Show the user a document in a pane beside the conversation: a report, a diagram or a small interactive page. ' +
      'It must be self-contained. It has no network and no storage, so inline all scripts and styles, and use data: URLs for images. ' +
      'To revise one, pass its id with the whole new content; earlier versions are kept.',
    kind: 'other',
    input: z.object({
      title: z.string().trim().min(1).max(200),
      format: formatSchema,
      content: z.string().min(1).max(MAX_CHARS),
      id: z.string().nullish().describe('The artifact to publish a new version of.'),
    }),
    label: ({ title }) => `Publishing ${title}`,
    run:
      ({ id, format, ...written }, { run }) =>
      () => {
        const sessionId = run.session.id;
        const own = versionsOf(store, sessionId);
        const earlier = own.filter(({ artifactId }) => artifactId === id).length;
        if (id && earlier === 0) {
          const ids = [...new Set(own.map(({ artifactId }) => artifactId))].join(', ') || 'none';
          throw new Fault(`You have no artifact "${id}". Yours are: ${ids}. Leave out the id to publish a new one.`);
        }
        const title = secrets.redact(written.title);
        const card = { artifactId: id || newId('art'), title, format, version: earlier + 1 };
        saveVersion(store, { ...card, sessionId, at: Date.now() }, secrets.redact(written.content));
        run.record({ type: 'card', card: { kind: 'artifact', ...card } });
        for (let each = store.find(sessionId); each && !each.artifacts; each = store.find(each.parentId ?? '')) {
          store.set(each.id, { key: 'artifacts', value: true });
        }
        return `Published version ${card.version} of ${card.artifactId}. The user can open it from the conversation.`;
      },
  });
}
