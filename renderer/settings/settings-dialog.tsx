import { type ReactNode, useEffect } from 'react';
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components';
import { contributions } from '../feature.ts';
import { closeOverlay, commandContext, openOverlay, useOverlay } from '../state/view.ts';
import { Dialog } from '../ui/dialog.tsx';
import { SettingsProblems } from './banners.tsx';
import { resetScope } from './scope.tsx';
import styles from './settings.module.css';

export function SettingsOverlay(): ReactNode {
  const overlay = useOverlay('settings');
  return overlay && <SettingsDialog pageId={overlay.argument} />;
}

function SettingsDialog({ pageId }: { pageId?: string }): ReactNode {
  const { project } = commandContext();
  const pages = contributions('settingsPages');
  useEffect(() => resetScope, []);
  return (
    <Dialog title="Settings" size="full" onClose={closeOverlay}>
      <Tabs
        orientation="vertical"
        className={styles.frame}
        selectedKey={(pages.find(({ id }) => id === pageId) ?? pages[0])?.id}
        onSelectionChange={(key) => openOverlay('settings', String(key))}
      >
        <TabList aria-label="Pages" className={styles.tabs}>
          {pages.map(({ id, title, icon: Icon }) => (
            <Tab key={id} id={id} className={styles.tab}>
              <Icon size={15} />
              {title}
            </Tab>
          ))}
        </TabList>
        {pages.map(({ id, title, component: Page }) => (
          <TabPanel key={id} id={id} className={styles.panel}>
            <SettingsProblems project={project} />
            <h3 className={styles.title}>{title}</h3>
            <Page project={project} />
          </TabPanel>
        ))}
      </Tabs>
    </Dialog>
  );
}
