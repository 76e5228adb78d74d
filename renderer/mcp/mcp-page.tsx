import { Plug, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { McpServerView, McpView } from '#shared/api/workbench.ts';
import { useCall } from '../state/query.ts';
import { openOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import styles from './mcp.module.css';
import { draftOf, useEditing } from './server-draft.ts';
import { ServerForm } from './server-form.tsx';
import { ServerRow } from './server-row.tsx';

/** Neither a server's stderr nor an edit of `.mcp.json` is announced. */
const REFRESH_MS = 2000;

export function McpPage({ project }: { project?: string }): ReactNode {
  const query = useCall('mcp.list', { project }, { staleTime: 0, refetchInterval: REFRESH_MS });
  return <Loaded query={query}>{(view) => <Servers project={project} view={view} />}</Loaded>;
}

/** They are not in the list, so one that was just added to such a project would seem to have vanished. */
function Withheld({ project }: { project: string }): ReactNode {
  const view = useCall('settings.get', { project }).data;
  const asks = view?.grants.some(({ path: [key = 'mcpServers'] }) => key === 'mcpServers');
  if (!asks || view?.trust === 'trusted') return null;
  const review = (
    <Button size="small" onPress={() => openOverlay('settings', 'permissions')}>
      Review trust
    </Button>
  );
  return <Banner actions={review}>This project has servers of its own, which are left out until you trust it.</Banner>;
}

function Servers({ project, view }: { project?: string; view: McpView }): ReactNode {
  const { servers, problems, keepsSignIns } = view;
  const isHere = (name?: string): boolean => name === undefined || servers.some((server) => server.name === name);
  const editing = useEditing(({ editing }) =>
    editing?.project === project && isHere(editing?.name) ? editing : undefined,
  );
  const edit = (server?: McpServerView): void =>
    useEditing.setState({ editing: { project, name: server?.name, draft: draftOf(server) } });
  const form = editing && (
    <ServerForm
      draft={editing.draft}
      onChange={(draft) => useEditing.setState({ editing: { ...editing, draft } })}
      project={project}
      server={servers.find(({ name }) => name === editing?.name)}
      taken={servers.map(({ name }) => name).filter((name) => name !== editing?.name)}
      onDone={() => useEditing.setState({ editing: undefined })}
    />
  );
  const add = (
    <Button icon={Plus} isDisabled={editing !== undefined} onPress={() => edit()}>
      Add server
    </Button>
  );
  const bare = servers.length === 0 && !editing;
  return (
    <div className={styles.page}>
      {!bare && (
        <div className={styles.intro}>
          <p>A project's agents share each server. Calls follow your permissions.</p>
          {add}
        </div>
      )}
      {project && <Withheld project={project} />}
      {problems.map((problem) => (
        <Banner key={problem}>{problem}</Banner>
      ))}
      {!keepsSignIns && servers.some(({ state, signedIn }) => signedIn || state.kind === 'needs-sign-in') && (
        <Banner>This system has no keyring to encrypt with, so a sign-in lasts only until Coppice quits.</Banner>
      )}
      {editing && editing.name === undefined && form}
      {bare && (
        <EmptyState icon={Plug} title="No MCP servers" action={add}>
          A server gives agents more tools. Add one here, or in the .mcp.json of a trusted project.
        </EmptyState>
      )}
      {servers.length > 0 && (
        <ul className={styles.servers} aria-label="MCP servers">
          {servers.map((server) =>
            server.name === editing?.name ? (
              <li key={server.name}>{form}</li>
            ) : (
              <ServerRow key={server.name} project={project} server={server} onEdit={() => edit(server)} />
            ),
          )}
        </ul>
      )}
    </div>
  );
}
