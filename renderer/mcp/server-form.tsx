// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the hints show how to name a variable.
import { type FormEvent, type ReactNode, useState } from 'react';
import type { McpServerView } from '#shared/api/workbench.ts';
import { messageOf } from '#shared/errors.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import styles from './mcp.module.css';
import { type Draft, readDraft } from './server-draft.ts';

const TRANSPORTS = [
  { value: 'stdio', label: 'Program' },
  { value: 'http', label: 'HTTP' },
] as const;

const SCOPES = [
  { value: 'home', label: 'All projects' },
  { value: 'project', label: 'This project' },
] as const;

interface ServerFormProps {
  project?: string;
  /** The server to edit. */
  server?: McpServerView;
  taken: string[];
  draft: Draft;
  onChange(draft: Draft): void;
  onDone(): void;
}

export function ServerForm({ project, server, taken, draft, onChange: setDraft, onDone }: ServerFormProps): ReactNode {
  const [scope, setScope] = useState<'home' | 'project'>(server?.source === 'project' ? 'project' : 'home');
  const [tried, setTried] = useState(false);
  const [failure, setFailure] = useState<string>();
  const { name, settings, mistakes } = readDraft(draft, taken);

  const bind = (field: keyof Draft): { value: string; error?: string; onChange(value: string): void } => ({
    value: draft[field],
    error: tried ? mistakes[field] : undefined,
    onChange: (value) => setDraft({ ...draft, [field]: value }),
  });

  const save = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    setTried(true);
    if (Object.keys(mistakes).length > 0) return;
    const file = { project: scope === 'project' ? project : undefined };
    try {
      await call('settings.set', { ...file, path: ['mcpServers', name], value: settings });
      if (server && server.name !== name) await call('settings.set', { ...file, path: ['mcpServers', server.name] });
      // A server of an untrusted project is saved, but is not there to be started.
      call('mcp.restart', { project, name }).catch(() => {});
      await refresh('mcp');
      onDone();
    } catch (error) {
      setFailure(messageOf(error));
    }
  };

  return (
    <form className={styles.form} aria-label={server ? `Edit ${server.name}` : 'Add an MCP server'} onSubmit={save}>
      <div className={styles.choices}>
        <Segmented
          label="Kind of server"
          options={TRANSPORTS}
          value={draft.transport}
          onChange={(transport) => setDraft({ ...draft, transport })}
        />
        {project && !server && (
          <Segmented label="Use it in" options={SCOPES} value={scope} onChange={(next) => setScope(next)} />
        )}
      </div>
      <div className={styles.pair}>
        <TextField label="Name" placeholder="tickets" autoFocus {...bind('name')} />
        <TextField label="Call timeout, seconds" placeholder="120" inputMode="decimal" {...bind('timeout')} />
      </div>
      {draft.transport === 'stdio' ? (
        <>
          <TextField label="Command" mono placeholder="npx -y some-mcp-server" {...bind('command')} />
          <TextArea label="Arguments" mono rows={1} description="One a line, without quotes." {...bind('args')} />
          <TextField label="Working folder" mono placeholder="The project" {...bind('cwd')} />
          <TextArea
            label="Environment"
            mono
            rows={1}
            placeholder="API_KEY=${TICKETS_KEY}"
            description="One a line. ${NAME} is filled in from your environment, which keeps the key out of the file."
            {...bind('env')}
          />
        </>
      ) : (
        <>
          <TextField label="Address" mono placeholder="https://example.com/mcp" {...bind('url')} />
          <TextArea
            label="Headers"
            mono
            rows={2}
            placeholder="Authorization: Bearer ${TICKETS_TOKEN}"
            description="One a line. ${NAME} is filled in from your environment. Leave empty to sign in with the browser."
            {...bind('headers')}
          />
        </>
      )}
      {failure && <Banner tone="danger">{failure}</Banner>}
      <div className={styles.buttons}>
        <Button onPress={onDone}>Cancel</Button>
        <Button type="submit" variant="primary">
          Save and start
        </Button>
      </div>
    </form>
  );
}
