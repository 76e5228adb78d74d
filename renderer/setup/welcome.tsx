import { FolderOpen, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Settings } from '#shared/settings.ts';
import { SettingsProblems } from '../settings/banners.tsx';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { pickProject } from '../state/projects.ts';
import { useCall } from '../state/query.ts';
import { openNewSession, openSession, useView } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/states.tsx';
import { FirstRun } from './first-run.tsx';
import styles from './setup.module.css';

/** What shows until there is a folder, and a model or an external agent. */
export function Welcome(): ReactNode {
  const project = useView((view) => view.project);
  const view = useCall('settings.get', {});
  return (
    <div className={styles.scroller}>
      <div className={styles.welcome}>
        <div className={styles.intro}>
          <div>
            <h2>Welcome to Coppice</h2>
            <p>Give a lead agent a job, and watch its subagents share it.</p>
          </div>
          <DemoButton />
        </div>
        {!project && <SettingsProblems />}
        <Loaded query={view}>{({ settings }) => <NextStep project={project} settings={settings} />}</Loaded>
      </div>
    </div>
  );
}

function NextStep({ project, settings }: { project?: string; settings: Settings }): ReactNode {
  const worker = settings.model ?? Object.keys(settings.externalAgents)[0];
  if (worker === undefined) return <FirstRun project={project} taken={Object.keys(settings.providers)} />;
  return (
    <div className={styles.ready}>
      <p>
        Sessions will use <code>{worker}</code>. Now pick a folder for them.
      </p>
      <Button variant="primary" icon={FolderOpen} onPress={pickProject}>
        Open folder…
      </Button>
    </div>
  );
}

function DemoButton(): ReactNode {
  const [starting, setStarting] = useState(false);

  async function start(): Promise<void> {
    setStarting(true);
    await attempt(async () => {
      const { sessionId, project } = await call('demo.start', {});
      openNewSession(project);
      openSession(sessionId);
    });
    setStarting(false);
  }

  return (
    <div className={styles.demo}>
      <Button icon={Play} isPending={starting} onPress={start}>
        Run the demo
      </Button>
      <span>Scripted; needs no key</span>
    </div>
  );
}
