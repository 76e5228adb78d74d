import { Shapes } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ArtifactVersion } from '#shared/artifacts.ts';
import type { SessionProps } from '../feature.ts';
import { useCall } from '../state/query.ts';
import { formatTime } from '../ui/format.ts';
import { Select } from '../ui/select.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { ArtifactView } from './artifact-view.tsx';
import styles from './artifacts.module.css';
import { FORMATS, showArtifact, useChoices } from './state.ts';

export function ArtifactsPanel({ session }: SessionProps): ReactNode {
  const query = useCall('artifacts.list', { sessionId: session.id });
  return <Loaded query={query}>{(all) => <Artifacts sessionId={session.id} all={all} />}</Loaded>;
}

function Artifacts({ sessionId, all }: { sessionId: string; all: ArtifactVersion[] }): ReactNode {
  const choice = useChoices((choices) => choices[sessionId]);
  const latest = new Map(all.map((each) => [each.artifactId, each]));
  const current = latest.get(choice?.artifactId ?? '') ?? [...latest.values()].at(-1);
  if (!current) {
    return (
      <EmptyState icon={Shapes} title="No artifacts">
        Ask the agent for a report, a diagram or a small page, and it appears here.
      </EmptyState>
    );
  }
  const { artifactId } = current;
  const versions = all.filter((each) => each.artifactId === artifactId).reverse();
  const shown = versions.find(({ version }) => version === choice?.version) ?? current;
  return (
    <div className={styles.panel}>
      <div className={styles.bar}>
        <Select
          label="Artifact"
          hideLabel
          variant="ghost"
          size="small"
          icon={FORMATS[shown.format].icon}
          options={[...latest].map(([value, { title }]) => ({ value, label: title }))}
          value={artifactId}
          onChange={(id) => showArtifact(sessionId, { artifactId: id })}
        />
        <Select
          label="Version"
          hideLabel
          variant="ghost"
          size="small"
          className={styles.versions}
          options={versions.map(({ version, at }) => ({
            value: String(version),
            label: `Version ${version} of ${current.version}`,
            description: formatTime(at),
          }))}
          value={String(shown.version)}
          onChange={(value) =>
            showArtifact(sessionId, {
              artifactId,
              version: Number(value) < current.version ? Number(value) : undefined,
            })
          }
        />
      </div>
      <ArtifactView artifact={shown} />
    </div>
  );
}
