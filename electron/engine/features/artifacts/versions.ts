import { z } from 'zod';
import type { ArtifactVersion } from '#shared/artifacts.ts';
import { Fault } from '#shared/errors.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';

export const formatSchema = z.enum(['markdown', 'svg', 'html']);
const versionSchema = z.object({
  artifactId: z.string(),
  title: z.string(),
  format: formatSchema,
  version: z.int(),
  sessionId: z.string(),
  at: z.number(),
});

const versions = (store: Store): KeyValueTable<ArtifactVersion> => store.table('artifacts', versionSchema);
/** A table of their own, so that a list does not read every document. */
const contents = (store: Store): KeyValueTable<string> => store.table('artifact-contents', z.string());

export function versionsOf(store: Store, sessionId: string): ArtifactVersion[] {
  return versions(store).list(sessionId);
}

export function saveVersion(store: Store, saved: ArtifactVersion, content: string): void {
  const key = `${saved.artifactId}/${saved.version}`;
  versions(store).put(key, saved, saved.sessionId);
  contents(store).put(key, content, saved.sessionId);
}

export function readVersion(store: Store, artifactId: string, version: number): ArtifactVersion & { content: string } {
  const key = `${artifactId}/${version}`;
  const found = versions(store).get(key);
  const content = contents(store).get(key);
  if (!found || content === undefined) throw new Fault('This artifact no longer exists.', 'usage');
  return { ...found, content };
}
