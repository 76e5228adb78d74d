import type { ReactNode } from 'react';
import type { Settings } from '#shared/settings.ts';
import { NewSession } from '../composer/new-session.tsx';
import { contributions } from '../feature.ts';
import { Welcome } from '../setup/welcome.tsx';
import { useCall } from '../state/query.ts';
import { useView } from '../state/view.ts';
import { TitleBar } from '../ui/page.tsx';
import { Slots } from '../ui/slots.tsx';
import { Loading } from '../ui/states.tsx';
import { FallbackNotice } from './fallback-notice.tsx';
import styles from './layout.module.css';

function canRun({ model, externalAgents }: Settings): boolean {
  return model !== undefined || Object.keys(externalAgents).length > 0;
}

/** What shows while no session is open: the first run's steps, or else a composer for the project. */
export function StartPane(): ReactNode {
  const project = useView((view) => view.project);
  const settings = useCall('settings.get', { project });
  if (settings.isPending) return <Loading />;
  const ready = project !== undefined && (settings.isError || canRun(settings.data.settings));
  return (
    <div className={styles.fill} data-pane="main">
      {ready && <TitleBar title="New session" />}
      <div className={styles.banners}>
        <FallbackNotice />
        {project && <Slots of={contributions('projectBanners')} props={{ project }} />}
      </div>
      {ready ? <NewSession key={project} project={project} /> : <Welcome />}
    </div>
  );
}
