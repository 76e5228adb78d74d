export type ArtifactFormat = 'markdown' | 'svg' | 'html';

export interface ArtifactCard {
  kind: 'artifact';
  artifactId: string;
  title: string;
  format: ArtifactFormat;
  version: number;
}

export interface ArtifactVersion extends Omit<ArtifactCard, 'kind'> {
  sessionId: string;
  at: number;
}

export const ARTIFACT_SCHEME = 'coppice-artifact';

/** Where the desktop shell serves one version to a sandboxed frame. */
export function artifactUrl({ artifactId, version }: Pick<ArtifactVersion, 'artifactId' | 'version'>): string {
  return `${ARTIFACT_SCHEME}://document/${artifactId}/${version}`;
}
