import type { ReactNode } from 'react';
import { Button } from 'react-aria-components';
import type { CardProps } from '../feature.ts';
import styles from './artifacts.module.css';
import { FORMATS, showArtifact } from './state.ts';

export function ArtifactCard({ card, sessionId }: CardProps<'artifact'>): ReactNode {
  const { artifactId, version, title } = card;
  const { name, icon: Icon } = FORMATS[card.format];
  return (
    <Button
      className={styles.card}
      aria-label={`Open ${title}, version ${version}`}
      onPress={() => showArtifact(sessionId, { artifactId, version })}
    >
      <Icon size={18} />
      <span className={styles.words}>
        <strong className="truncate">{title}</strong>
        <span>
          {name} · version {version}
        </span>
      </span>
      <span className={styles.open}>Open</span>
    </Button>
  );
}
