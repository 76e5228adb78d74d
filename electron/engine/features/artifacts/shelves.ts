import type { ArtifactVersion } from '#shared/artifacts.ts';
import { Fault } from '#shared/errors.ts';
import type { Store } from '../../store/store.ts';

// Contents have a shelf of their own, so that a list does not read every document.
const VERSIONS = 'artifacts';
const CONTENTS = 'artifact-contents';

export function versionsOf(store: Store, sessionId: string): ArtifactVersion[] {
  return store.shelf<ArtifactVersion>(VERSIONS).list(sessionId);
}

export function saveVersion(store: Store, saved: ArtifactVersion, content: string): void {
  const key = `${saved.artifactId}/${saved.version}`;
  store.shelf<ArtifactVersion>(VERSIONS).put(key, saved, saved.sessionId);
  store.shelf<string>(CONTENTS).put(key, content, saved.sessionId);
}

export function readVersion(store: Store, artifactId: string, version: number): ArtifactVersion & { content: string } {
  const key = `${artifactId}/${version}`;
  const found = store.shelf<ArtifactVersion>(VERSIONS).get(key);
  const content = store.shelf<string>(CONTENTS).get(key);
  if (!found || content === undefined) throw new Fault('This artifact no longer exists.', 'usage');
  return { ...found, content };
}
