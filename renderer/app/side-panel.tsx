import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Panel } from '../feature.ts';
import { useSession } from '../state/sessions.ts';
import { focusComposer, openPanel } from '../state/view.ts';
import { Boundary } from '../ui/boundary.tsx';
import { IconButton } from '../ui/button.tsx';
import { Bar } from '../ui/page.tsx';
import { Select } from '../ui/select.tsx';
import styles from './layout.module.css';

function closePanel(): void {
  openPanel(undefined);
  focusComposer();
}

interface SidePanelProps {
  panel: Panel;
  sessionId: string;
  /** Where no rail offers them. */
  others?: Panel[];
}

export function SidePanel({ panel, sessionId, others }: SidePanelProps): ReactNode {
  const session = useSession(sessionId);
  return (
    <aside aria-label={panel.title} className={styles.fill}>
      <Bar>
        <h2 className={styles.panelTitle}>{others ? session?.title : panel.title}</h2>
        {others ? (
          <Select
            label="Panel"
            hideLabel
            value={panel.id}
            options={others.map(({ id, title }) => ({ value: id, label: title }))}
            onChange={openPanel}
          />
        ) : (
          <IconButton icon={X} label="Close panel" onPress={closePanel} />
        )}
      </Bar>
      <Boundary key={`${panel.id} ${sessionId}`}>{session && <panel.component session={session} />}</Boundary>
    </aside>
  );
}

export function PanelRail({ panels, openId }: { panels: Panel[]; openId?: string }): ReactNode {
  return (
    <nav aria-label="Panels" className={styles.rail}>
      {panels.map(({ id, title, icon }) => (
        <IconButton
          key={id}
          icon={icon}
          label={title}
          aria-pressed={id === openId}
          onPress={() => openPanel(id === openId ? undefined : id)}
        />
      ))}
    </nav>
  );
}
