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
