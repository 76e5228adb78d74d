import { Square } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Button as PlainButton } from 'react-aria-components';
import type { BackgroundCommand } from '#shared/commands.ts';
import type { Session } from '#shared/session.ts';
import { OpenServers } from '../sandbox/server-links.tsx';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { openSession } from '../state/view.ts';
import { Button } from '../ui/button.tsx';
import { useNow } from '../ui/clock.ts';
import { formatDuration } from '../ui/format.ts';
import styles from './commands.module.css';

function Elapsed({ since }: { since: number }): ReactNode {
  return <span className="figures">{formatDuration(useNow() - since)}</span>;
}

/** Follows the output only while it is scrolled to the end. */
function Output({ sessionId, callId }: { sessionId: string; callId: string }): ReactNode {
  const { data, error } = useCall('commands.output', { sessionId, callId }, { staleTime: 0, refetchInterval: 1000 });
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (data && following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [data]);
  return (
    <pre
      ref={box}
      className={styles.output}
      role="log"
      aria-label="Output"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      data-empty={data ? undefined : true}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {error?.message ?? (data === '' ? 'No output yet' : data)}
    </pre>
  );
}

export function RunningCommand({ owner, command }: { owner: Session; command: BackgroundCommand }): ReactNode {
  const [stopping, setStopping] = useState(false);
  const target = { sessionId: owner.id, callId: command.id };
  const stop = async (): Promise<void> => {
    setStopping(true);
    await act('commands.stop', target);
    setStopping(false);
  };
  return (
    <li className={styles.item}>
      <div className={styles.head}>
        <div className={styles.about}>
          <code className={styles.command} title={command.command}>
            {command.command}
          </code>
          <div className={styles.facts}>
            <PlainButton className={styles.owner} onPress={() => openSession(owner.id)}>
              {owner.title}
            </PlainButton>
            <span aria-hidden>·</span>
            <Elapsed since={command.startedAt} />
          </div>
        </div>
        {owner.commands?.[0]?.id === command.id && <OpenServers sessionId={owner.id} />}
        <Button size="small" icon={Square} isDisabled={stopping || owner.elsewhere} onPress={stop}>
          {stopping ? 'Stopping…' : 'Stop'}
        </Button>
      </div>
      <Output {...target} />
    </li>
  );
}
