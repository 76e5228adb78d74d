import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionProps } from '../feature.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Button } from '../ui/button.tsx';

const SHOWN_IN_HEADER = 2;

/** A button for each server in the session's sandbox. Its port outside is another if the same was taken. */
export function OpenServers({ sessionId, limit }: { sessionId: string; limit?: number }): ReactNode {
  const servers = useCall('sandbox.servers', { sessionId }).data ?? [];
  return servers.slice(0, limit).map(({ port, url }) => (
    <Button key={port} size="small" icon={ExternalLink} onPress={() => act('desktop.openLink', { url })}>
      Open port {port}
      {!url.endsWith(`:${port}`) && ` at ${new URL(url).port}`}
    </Button>
  ));
}

export function ServerLinks({ session, place }: SessionProps & { place: 'tree' | 'header' }): ReactNode {
  return place === 'header' && session.commands ? <OpenServers sessionId={session.id} limit={SHOWN_IN_HEADER} /> : null;
}
