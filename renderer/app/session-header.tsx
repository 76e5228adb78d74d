import { Ellipsis, Square, Table2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Verbosity } from '#shared/settings.ts';
import { isActive } from '#shared/status.ts';
import { contributions, type SessionProps } from '../feature.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { useRollup, useSessionValue } from '../state/sessions.ts';
import {
  closeSecondPane,
  focusComposer,
  openOverview,
  openPage,
  openPanel,
  openSession,
  useView,
  type ViewState,
} from '../state/view.ts';
import { ActionItems } from '../steering/action-items.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { formatSpend, hasSpent } from '../ui/format.ts';
import { Menu } from '../ui/menu.tsx';
import { Bar } from '../ui/page.tsx';
import { type Option, Select } from '../ui/select.tsx';
import { Slots } from '../ui/slots.tsx';
import { StatusIcon } from '../ui/status-icon.tsx';
import { shownState } from '../ui/status-words.ts';
import { Tooltip } from '../ui/tooltip.tsx';
import styles from './session-header.module.css';

export const VERBOSITIES: Option<Verbosity>[] = [
  { value: 'low', label: 'Low', description: 'Tool calls and thoughts are grouped' },
  { value: 'medium', label: 'Medium', description: 'Edits, commands and delegations get a row each' },
  { value: 'high', label: 'High', description: 'Every step, open' },
];

function Ancestors({ id }: { id: string }): ReactNode {
  const ancestor = useSessionValue(id, ({ title, parentId }) => ({ title, parentId }));
  if (!ancestor) return null;
  return (
    <>
      {ancestor.parentId && <Ancestors id={ancestor.parentId} />}
      <button type="button" className={styles.ancestor} title={ancestor.title} onClick={() => openSession(id)}>
        {ancestor.title}
      </button>
      <span aria-hidden className={styles.divider}>
        ›
      </span>
    </>
  );
}

function VerbositySelect({ session }: SessionProps): ReactNode {
  const { data } = useCall('settings.get', { project: session.project });
  return (
    <Select
      label="Verbosity"
      inlineLabel
      variant="ghost"
      size="small"
      className={styles.verbosity}
      options={VERBOSITIES}
      value={session.verbosity ?? data?.settings.session.verbosity ?? 'low'}
      isDisabled={session.elsewhere}
      onChange={(verbosity) => act('sessions.update', { sessionId: session.id, verbosity })}
    />
  );
}

export function SessionHeader({ pane, session }: SessionProps & { pane: ViewState['focusedPane'] }): ReactNode {
  const { id, context } = session;
  const rollup = useRollup(id);
  const overview = useView(({ page }) => page === 'overview');
  const reading = useView(({ page }) => page === 'session');
  const dimmed = useView(({ secondId, focusedPane }) => secondId !== undefined && focusedPane !== pane);
  const running = !session.elsewhere && (isActive(session.status) || rollup.running > 0);

  function stop(): void {
    void act('sessions.stop', { sessionId: id, subtree: true });
    // The button is about to go, and the focus with it.
    focusComposer();
  }

  return (
    <Bar>
      <div className={styles.path} data-dimmed={dimmed || undefined}>
        {session.parentId && <Ancestors id={session.parentId} />}
        <StatusIcon kind={shownState(session)} />
        <h1 className={styles.title} title={session.title}>
          {session.title}
        </h1>
        <span className={styles.badges}>
          <Slots of={contributions('badges')} props={{ session, place: 'header' as const }} />
        </span>
      </div>
      {hasSpent(rollup) && (
        <Tooltip text={rollup.descendants > 0 ? 'Spent by this agent and its children' : 'Spent by this agent'}>
          <Button variant="ghost" size="small" className={styles.spend} onPress={() => openPanel('details')}>
            {formatSpend(rollup)}
            {context?.limit && (
              <span className={styles.context}>· {Math.round((100 * context.tokens) / context.limit)}% context</span>
            )}
          </Button>
        </Tooltip>
      )}
      {reading && <VerbositySelect session={session} />}
      <Slots of={contributions('headerActions')} props={{ session }} />
      {session.parentId === undefined && (rollup.descendants > 0 || overview) && (
        <Button
          variant="ghost"
          size="small"
          icon={Table2}
          aria-label="Overview"
          aria-pressed={overview}
          onPress={() => (overview ? openPage('session') : openOverview(id))}
        >
          <span className={styles.word}>Overview</span>
        </Button>
      )}
      {running && (
        <Tooltip text={rollup.running > 0 ? 'Stop this agent and its children' : 'Stop this agent'} shortcut="Mod+.">
          <Button size="small" icon={Square} className={styles.stop} aria-label="Stop" onPress={stop}>
            <span className={styles.word}>Stop</span>
          </Button>
        </Tooltip>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} label="Session actions" />}>
        <ActionItems session={session} />
      </Menu>
      {pane === 'second' && <IconButton icon={X} label="Close this pane" onPress={closeSecondPane} />}
    </Bar>
  );
}
