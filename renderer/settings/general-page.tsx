import type { ReactNode } from 'react';
import { act } from '../state/act.ts';
import { Button } from '../ui/button.tsx';
import { DeviceSettings } from './device-settings.tsx';
import { ChoiceRow, Section, SwitchRow, TextRow } from './rows.tsx';
import { Scoped, useScope } from './scope.tsx';
import styles from './settings.module.css';

const VERBOSITIES = [
  { value: 'low', label: 'Low', description: 'Each run of tool calls is one row.' },
  { value: 'medium', label: 'Medium', description: 'Edits, commands and delegations get a row each.' },
  { value: 'high', label: 'High', description: 'Every step, open.' },
];

export function GeneralPage({ project }: { project?: string }): ReactNode {
  return (
    <Scoped project={project}>
      <Section title="Transcripts" description="For sessions that have no choice of their own.">
        <ChoiceRow setting="session.verbosity" label="Verbosity" options={VERBOSITIES} />
      </Section>
      <Section title="Review">
        <TextRow
          setting="editor"
          label="Editor"
          example="code"
          description="A command, which may hold {file} and {line}. Without one, the first editor that is found."
        />
        <TextRow
          setting="devServer"
          label="Dev server"
          example="npm run dev -- --port $PORT"
          description="Serves a worktree on $PORT. Without one, the dev, serve or start script of package.json."
        />
        <SwitchRow
          setting="titles"
          label="Generate titles"
          description="A session with a long first message gets a short title, for one small request."
        />
      </Section>
      <Section title="Experimental" description="These may still change.">
        <SwitchRow
          setting="experimental.shell_timeout_background"
          label="Keep slow commands running"
          description="A command that times out moves to the background."
        />
        <SwitchRow
          setting="experimental.mcp_events"
          label="MCP events"
          description="Agents can watch a server’s events and resources."
        />
        <SwitchRow
          setting="experimental.artifacts"
          label="Artifacts"
          description="Agents can publish Markdown, SVG and HTML documents."
        />
      </Section>
      <DeviceSettings />
      <Files />
    </Scoped>
  );
}

function Files(): ReactNode {
  const { view, whole = view } = useScope();
  const files = [
    { label: 'All projects', file: whole.files.home },
    { label: 'This project', file: whole.files.project },
  ];
  return (
    <Section title="Settings files" description="Edit them by hand if you like. Changes apply as you save.">
      {files.map(
        ({ label, file }) =>
          file && (
            <div key={label} className={styles.row}>
              <div className={styles.words}>
                <div className={styles.label}>{label}</div>
                <p className={styles.note}>{file.path}</p>
                {file.notices.map((notice) => (
                  <p key={notice} className={styles.problem}>
                    {notice.replace(`${file.path}:`, 'Line ')}
                  </p>
                ))}
              </div>
              <Button size="small" isDisabled={!file.exists} onPress={() => act('desktop.reveal', { path: file.path })}>
                {file.exists ? 'Show file' : 'No file yet'}
              </Button>
            </div>
          ),
      )}
    </Section>
  );
}
