import { Keyboard, MessageSquareQuote, Plus, SquareTerminal, Trash2 } from 'lucide-react';
import { type ReactNode, useCallback, useRef } from 'react';
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components';
import type { TerminalInfo } from '#shared/api/workbench.ts';
import type { SessionProps } from '../feature.ts';
import { act, attempt } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { baseName } from '../ui/format.ts';
import { Kbd } from '../ui/kbd.tsx';
import { IS_MAC } from '../ui/shortcut.ts';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { LEAVE_KEY, SEND_KEY, TOGGLE_KEY } from './keys.ts';
import { Screen } from './screen.tsx';
import { openTerminal, sendSelection, showTerminal, useTerminals } from './state.ts';
import styles from './terminal.module.css';

export function TerminalPanel({ session }: SessionProps): ReactNode {
  const query = useCall('terminals.list', { sessionId: session.id }, { staleTime: 0 });
  const shownId = useTerminals(({ shown }) => shown[session.id]);
  const open = (
    <Button icon={Plus} shortcut={TOGGLE_KEY} onPress={() => attempt(() => openTerminal(session.id))}>
      New terminal
    </Button>
  );
  return (
    <Loaded query={query}>
      {(all) => {
        const shown = all.find(({ id }) => id === shownId) ?? all.at(-1);
        if (shown) return <Terminals all={all} shown={shown} />;
        return (
          <EmptyState icon={SquareTerminal} title="No terminals" action={open}>
            A terminal opens in {baseName(session.cwd)}, and keeps running while you look at other sessions.
          </EmptyState>
        );
      }}
    </Loaded>
  );
}

/** A narrow pane has room for three tabs. */
function reveal(tab: HTMLElement | null): void {
  tab?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

function Terminals({ all, shown }: { all: TerminalInfo[]; shown: TerminalInfo }): ReactNode {
  const { sessionId } = shown;
  const tabs = useRef<HTMLDivElement>(null);
  const leave = useCallback(() => tabs.current?.querySelector<HTMLElement>('[aria-selected=true]')?.focus(), []);
  return (
    <Tabs
      className={styles.panel}
      selectedKey={shown.id}
      onSelectionChange={(id) => id !== shown.id && showTerminal(sessionId, String(id), { focus: false })}
    >
      <div className={styles.bar}>
        <TabList ref={tabs} aria-label="Terminals" className={styles.tabs}>
          {all.map(({ id, title }, index) => (
            <Tab key={id} id={id} ref={id === shown.id ? reveal : undefined} className={styles.tab}>
              {index === 0 ? title : `${title} ${index + 1}`}
            </Tab>
          ))}
        </TabList>
        <IconButton
          icon={Plus}
          size="small"
          label="New terminal"
          onPress={() => attempt(() => openTerminal(sessionId))}
        />
        <span className={styles.gap} />
        <SendSelection sessionId={sessionId} />
        {!IS_MAC && <AllKeys />}
        <IconButton
          icon={Trash2}
          size="small"
          label="Close this terminal"
          onPress={() => act('terminals.close', { terminalId: shown.id })}
        />
      </div>
      <TabPanel key={shown.id} id={shown.id} className={styles.panel}>
        <Screen terminal={shown} onLeave={leave} />
      </TabPanel>
      {shown.folderGone && (
        <div className={styles.ended}>
          <Banner>This shell’s folder has been removed. A new terminal opens where the session works now.</Banner>
        </div>
      )}
      <div className={styles.foot}>
        <span className="truncate" title={shown.cwd}>
          {baseName(shown.cwd)}
        </span>
        <span className={styles.hint}>
          <Kbd shortcut={LEAVE_KEY} /> leaves the terminal
        </span>
      </div>
    </Tabs>
  );
}

function SendSelection({ sessionId }: { sessionId: string }): ReactNode {
  const selected = useTerminals(({ selection }) => selection.trim() !== '');
  return (
    <IconButton
      icon={MessageSquareQuote}
      size="small"
      label="Send selection to the agent"
      shortcut={SEND_KEY}
      isDisabled={!selected}
      onPress={() => sendSelection(sessionId)}
    />
  );
}

function AllKeys(): ReactNode {
  const allKeys = useTerminals((state) => state.allKeys);
  return (
    <IconButton
      icon={Keyboard}
      size="small"
      variant={allKeys ? 'primary' : 'ghost'}
      label="Give Ctrl keys to the shell, not the app"
      aria-pressed={allKeys}
      onPress={() => useTerminals.setState({ allKeys: !allKeys })}
    />
  );
}
