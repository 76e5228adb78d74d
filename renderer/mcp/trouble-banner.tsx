import { Plug } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { openOverlay } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';

export const MCP_PAGE = 'mcp';

/** Agents carry on without a server that is down, so the person must not have to look for it. */
export function TroubleBanner({ project }: { project: string }): ReactNode {
  const { data } = useCall('mcp.list', { project });
  const [dismissed, setDismissed] = useState<string>();
  const down = data?.servers.filter(({ state }) => state.kind === 'failed' || state.kind === 'needs-sign-in') ?? [];
  const [first] = down;
  if (data && !first && dismissed) setDismissed(undefined);
  if (!first) return null;

  const names = down.map(({ name }) => name).join(', ');
  const alone = down.length === 1 && first.state.kind === 'failed';
  const text =
    down.length > 1
      ? `The MCP servers ${names} are not available.`
      : `The MCP server “${names}” ${first.state.kind === 'failed' ? `is down. ${first.state.cause}` : 'needs a sign-in.'}`;
  if (dismissed === text) return null;
  const actions = (
    <>
      {alone && (
        <Button size="small" onPress={() => act('mcp.restart', { project, name: first.name })}>
          Restart
        </Button>
      )}
      <Button size="small" onPress={() => openOverlay('settings', MCP_PAGE)}>
        Show servers
      </Button>
    </>
  );
  return (
    <Banner icon={Plug} actions={actions} onDismiss={() => setDismissed(text)}>
      {text}
    </Banner>
  );
}
