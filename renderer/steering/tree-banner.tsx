import { Archive, CircleSlash, Coins, Eye, Flag, Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { budgetCause, isActive } from '#shared/status.ts';
import type { SessionProps } from '../feature.ts';
import { act } from '../state/act.ts';
import { subtreeOf } from '../state/session-index.ts';
import { useSessions, useSessionValue } from '../state/sessions.ts';
import { openOverlay, useView } from '../state/view.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { formatTime, plural } from '../ui/format.ts';

function action(label: string, onPress: () => unknown): ReactNode {
  return (
    <Button size="small" onPress={onPress}>
      {label}
    </Button>
  );
}

/** Says what holds up the session's tree, unless the foot of its transcript says so already. */
export function TreeBanner({
  session: { id, treeId, status, elsewhere, archived, wrappingUp },
}: SessionProps): ReactNode {
  const pause = useSessionValue(treeId, (root) => root.pause);
  const interrupted = useSessions(
    (index) => subtreeOf(index, id).filter((each) => each.status.kind === 'interrupted').length,
  );
  const shownAtFoot = useView(({ page }) => (page === 'session' ? status.kind : undefined));
  const resume = action('Resume', () => act('sessions.resume', { sessionId: id }));

  if (elsewhere)
    return <Banner icon={Eye}>Another Coppice process runs this tree, so it can only be read here.</Banner>;
  if (interrupted > 0 && shownAtFoot !== 'interrupted') {
    return (
      <Banner icon={CircleSlash} actions={resume}>
        {plural(interrupted, 'agent was', 'agents were')} interrupted while at work.
      </Banner>
    );
  }
  if (pause?.reason === 'budget') {
    return (
      <Banner tone="attention" icon={Coins} actions={action('Raise budget…', () => openOverlay('budget', treeId))}>
        {budgetCause(pause)}
      </Banner>
    );
  }
  if (pause && shownAtFoot !== 'paused') {
    return (
      <Banner icon={Pause} actions={resume}>
        {pause.cause}{' '}
        {pause.until ? `It resumes at ${formatTime(pause.until)}.` : 'Each agent holds before its next step.'}
      </Banner>
    );
  }
  if (wrappingUp && isActive(status)) {
    return <Banner icon={Flag}>Wrapping up: it starts nothing new, and will say what is done and what is not.</Banner>;
  }
  if (archived) {
    return (
      <Banner
        icon={Archive}
        actions={action('Unarchive', () => act('sessions.update', { sessionId: id, archived: false }))}
      >
        This session is archived.
      </Banner>
    );
  }
  return null;
}
