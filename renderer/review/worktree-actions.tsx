import { ExternalLink, GitMerge, Play, Square, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '#shared/session.ts';
import { isAtWork } from '#shared/status.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { MenuItem } from '../ui/menu.tsx';
import { Tooltip } from '../ui/tooltip.tsx';
import { discard, landUnchecked, openServer } from './actions.ts';

/** Why the work of a subtree cannot be landed, committed or discarded now. A background command is no reason. */
export function whyBusy(subtree: Session[]): string | undefined {
  const [session] = subtree;
  if (session?.elsewhere) return 'Runs in another process';
  if (session?.worktree?.state === 'landing') return `Landing: ${session.worktree.progress ?? 'started by its parent'}`;
  const worker = subtree.find(({ status }) => isAtWork(status));
  return worker && (worker === session ? 'Still working' : `${worker.title} is still working`);
}

export function WorktreeItems({
  session,
  busy,
  changed,
}: {
  session: Session;
  busy: boolean;
  changed: boolean;
}): ReactNode {
  return (
    <>
      <MenuItem icon={GitMerge} isDisabled={busy || !changed} onAction={() => landUnchecked(session)}>
        Land without checks…
      </MenuItem>
      <MenuItem icon={Trash2} danger isDisabled={busy} onAction={() => discard(session)}>
        Discard…
      </MenuItem>
    </>
  );
}

/** The button that starts the server keeps its place and comes to open it, so that a double click stops nothing. */
export function ServerButtons({ sessionId }: { sessionId: string }): ReactNode {
  const server = useCall('servers.get', { sessionId }, { staleTime: 0 }).data;
  if (!server) return null;
  const { command, state, url } = server;
  const open = (): Promise<void> => openServer(sessionId);
  if (state === 'stopped')
    return <IconButton icon={Play} size="small" label={`Start the dev server: ${command}`} onPress={open} />;
  return (
    <>
      <IconButton
        icon={Square}
        size="small"
        label="Stop the dev server"
        onPress={() => act('servers.stop', { sessionId })}
      />
      <Tooltip text={url ? `Open ${url}` : command}>
        <Button variant="ghost" size="small" icon={url ? ExternalLink : undefined} onPress={open}>
          {url ? `:${new URL(url).port}` : 'Starting…'}
        </Button>
      </Tooltip>
    </>
  );
}
