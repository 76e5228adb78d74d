import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentGreeting } from '#shared/api/external.ts';
import { messageOf } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { call } from '../state/bridge.ts';
import { Banner } from '../ui/banner.tsx';
import styles from './external.module.css';

type ConnectionTest = { kind: 'trying' } | ({ kind: 'passed' } & AgentGreeting) | { kind: 'failed'; cause: string };

/** The outcome is forgotten as soon as the settings are no longer those that were tried. */
export function useGreeting(agent: ExternalAgentSettings): { outcome?: ConnectionTest; test(): Promise<void> } {
  const key = JSON.stringify([agent.command, agent.args, agent.env]);
  const [last, setLast] = useState<{ key: string; outcome: ConnectionTest }>();
  async function test(): Promise<void> {
    setLast({ key, outcome: { kind: 'trying' } });
    const outcome = await call('external.test', { agent }).then(
      (greeting): ConnectionTest => ({ kind: 'passed', ...greeting }),
      (error): ConnectionTest => ({ kind: 'failed', cause: messageOf(error) }),
    );
    setLast((current) => (current?.key === key ? { key, outcome } : current));
  }
  return { outcome: last?.key === key ? last.outcome : undefined, test };
}

export function Greeting({ outcome }: { outcome?: ConnectionTest }): ReactNode {
  switch (outcome?.kind) {
    case undefined:
      return null;
    case 'trying':
      return <Banner>Starting it… A first start through npx can take a minute.</Banner>;
    case 'passed':
      return (
        <Banner icon={Check}>
          {outcome.name} answered. Its sign-in was not tested.
          {!outcome.reloads && ' It cannot reload a session, so a follow-up starts afresh with a recap.'}
        </Banner>
      );
    case 'failed':
      return (
        <Banner tone="danger">
          <div className={styles.cause}>{outcome.cause}</div>
        </Banner>
      );
  }
}
