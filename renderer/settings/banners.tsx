import { ShieldQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { Grant, SettingsFileView } from '#shared/api/settings.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import styles from './settings.module.css';

export function SettingsProblems({ project }: { project?: string }): ReactNode {
  const files = useCall('settings.get', { project }).data?.files;
  return [files?.home, files?.project].map((file) => file?.problem && <Problem key={file.path} file={file} />);
}

function Problem({ file: { path, problem } }: { file: SettingsFileView }): ReactNode {
  const reveal = (
    <Button size="small" onPress={() => act('desktop.reveal', { path })}>
      Show file
    </Button>
  );
  return (
    <Banner tone="danger" actions={reveal}>
      <strong className={styles.lead}>A settings file has a mistake.</strong>{' '}
      {problem?.keptLastGood ? 'The last valid settings still apply.' : 'Agents cannot start until it is mended.'}
      <pre className={styles.mistakes}>{problem?.text}</pre>
    </Banner>
  );
}

const useSeenNotices = create<{ seen: string[] }>(() => ({ seen: [] }));

/** A misspelt key may be a budget or a deny rule that the person counts on. */
export function UnknownKeysBanner({ project }: { project: string }): ReactNode {
  const files = useCall('settings.get', { project }).data?.files;
  const { seen } = useSeenNotices();
  const notices = [files?.home, files?.project]
    .flatMap((file) => file?.notices ?? [])
    .filter((text) => !seen.includes(text));
  if (notices.length === 0) return null;
  return (
    <Banner onDismiss={() => useSeenNotices.setState({ seen: [...seen, ...notices] })}>
      {notices[0]}
      {notices.length > 1 && ` Settings › General lists ${notices.length - 1} more.`}
    </Banner>
  );
}

export function TrustBanner({ project }: { project: string }): ReactNode {
  const view = useCall('settings.get', { project }).data;
  if (view?.trust !== 'undecided' || view.grants.length === 0) return null;
  const actions = (
    <>
      <Button size="small" onPress={() => act('settings.trust', { project, trusted: false })}>
        Don’t trust
      </Button>
      <Button size="small" variant="primary" onPress={() => act('settings.trust', { project, trusted: true })}>
        Trust project
      </Button>
    </>
  );
  return (
    <Banner tone="accent" icon={ShieldQuestion} actions={actions}>
      <strong className={styles.lead}>Trust this project?</strong> Until you do, its settings may not:
      <Grants grants={view.grants} />
    </Banner>
  );
}

/** In full: a command that was cut short could hide what it does. */
export function Grants({ grants }: { grants: Grant[] }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list scrolls, and the keyboard must reach it.
    <ul aria-label="What the project asks for" tabIndex={0} className={styles.grants}>
      {grants.map(({ what, subject }, index) => (
        <li key={index}>
          {what} <code>{subject}</code>
        </li>
      ))}
    </ul>
  );
}
