export interface ArtifactCard {
  kind: 'artifact';
  artifactId: string;
  title: string;
  version: number;
}
