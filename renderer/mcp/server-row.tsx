import { ChevronRight, Ellipsis, FolderOpen, LogOut, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Button as AriaButton, Disclosure, DisclosurePanel } from 'react-aria-components';
import type { McpServerView, McpSource, McpState } from '#shared/api/workbench.ts';
import { messageOf } from '#shared/errors.ts';
import type { StatusKind } from '#shared/status.ts';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { plural } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { toast } from '../ui/toast.tsx';
import styles from './mcp.module.css';

const STATES: Record<McpState['kind'], { word: string; shape: StatusKind }> = {
  idle: { word: 'Starts when needed', shape: 'queued' },
  starting: { word: 'Starting', shape: 'working' },
  ready: { word: 'Ready', shape: 'done' },
  'needs-sign-in': { word: 'Needs a sign-in', shape: 'needs-you' },
  failed: { word: 'Failed', shape: 'failed' },
};

const SOURCES: Record<McpSource, string> = {
  home: 'All projects',
  project: 'This project',
  '.mcp.json': '.mcp.json',
  editor: 'Editor',
};

interface ServerRowProps {
  project?: string;
  server: McpServerView;
  onEdit(): void;
}

export function ServerRow({ project, server, onEdit }: ServerRowProps): ReactNode {
  const { name, source, settings, state } = server;
  const target = 'url' in settings ? settings.url : [settings.command, ...settings.args].join(' ');
  const remove = async (): Promise<void> => {
    const body = 'It is stopped and taken out of the settings. Agents lose its tools.';
    if (!(await confirm({ title: `Remove ${name}?`, body, action: 'Remove', danger: true }))) return;
    await act('settings.set', { project: source === 'project' ? project : undefined, path: ['mcpServers', name] });
  };
  return (
    <li className={styles.server} aria-label={name}>
      <div className={styles.head}>
        <span aria-hidden className={styles.shape}>
          <StatusIcon kind={STATES[state.kind].shape} />
        </span>
        <strong className="truncate">{name}</strong>
        <Badge>{SOURCES[source]}</Badge>
        <span className={styles.state} role="status">
          {STATES[state.kind].word}
        </span>
        {state.kind === 'needs-sign-in' ? (
          <SignIn project={project} name={name} />
        ) : (
          <Button size="small" onPress={() => act('mcp.restart', { project, name })}>
            {state.kind === 'idle' ? 'Start' : 'Restart'}
          </Button>
        )}
        <Menu trigger={<IconButton icon={Ellipsis} size="small" label={`More for ${name}`} />}>
          {server.signedIn && (
            <MenuItem icon={LogOut} onAction={() => act('mcp.signOut', { project, name })}>
              Sign out
            </MenuItem>
          )}
          {source === '.mcp.json' ? (
            <MenuItem icon={FolderOpen} onAction={() => act('desktop.reveal', { path: `${project}/.mcp.json` })}>
              Show .mcp.json
            </MenuItem>
          ) : (
            <>
              <MenuItem icon={Pencil} onAction={onEdit}>
                Edit
              </MenuItem>
              <MenuItem icon={Trash2} danger onAction={remove}>
                Remove…
              </MenuItem>
            </>
          )}
        </Menu>
      </div>
      <div className={styles.details}>
        <code className="truncate" title={target}>
          {target}
        </code>
        {state.kind === 'failed' && <p className={styles.cause}>{state.cause}</p>}
        {server.tools.length > 0 && (
          <Fold title={plural(server.tools.length, 'tool')}>
            <dl className={styles.tools}>
              {server.tools.map((tool) => (
                <div key={tool.name}>
                  <dt>{tool.name}</dt>
                  <dd title={tool.description}>{tool.description}</dd>
                </div>
              ))}
            </dl>
          </Fold>
        )}
        {server.log.trim() && (
          <Fold key={String(state.kind === 'failed')} title="Log" open={state.kind === 'failed'}>
            <pre className={styles.log}>{server.log.trim()}</pre>
          </Fold>
        )}
      </div>
    </li>
  );
}

/** Pressing again while it waits starts over, for a browser tab that was closed. */
function SignIn({ project, name }: { project?: string; name: string }): ReactNode {
  const [waiting, setWaiting] = useState(false);
  const presses = useRef(0);
  const signIn = async (): Promise<void> => {
    const press = ++presses.current;
    setWaiting(true);
    const failure = await call('mcp.signIn', { project, name }).catch(messageOf);
    if (press !== presses.current) return;
    setWaiting(false);
    if (failure) toast(failure, 'danger');
  };
  return (
    <Button size="small" variant={waiting ? 'secondary' : 'primary'} onPress={signIn}>
      {waiting ? 'Open the browser again' : 'Sign in'}
    </Button>
  );
}

function Fold({ title, open, children }: { title: string; open?: boolean; children: ReactNode }): ReactNode {
  return (
    <Disclosure className={styles.fold} defaultExpanded={open}>
      <AriaButton slot="trigger">
        <ChevronRight size={12} />
        {title}
      </AriaButton>
      <DisclosurePanel>{children}</DisclosurePanel>
    </Disclosure>
  );
}
