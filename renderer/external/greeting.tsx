import { Check, LogIn } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AgentGreeting } from '#shared/api/external.ts';
import { messageOf } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import styles from './external.module.css';
import { SignIn } from './sign-in.tsx';

type Outcome = { kind: 'trying' } | ({ kind: 'passed' } & AgentGreeting) | { kind: 'failed'; cause: string };

export interface AgentTest {
  agent: ExternalAgentSettings;
  outcome?: Outcome;
  test(): Promise<void>;
}

/** The outcome is forgotten as soon as the settings are no longer those that were tried. */
export function useGreeting(agent: ExternalAgentSettings): AgentTest {
  const key = JSON.stringify([agent.command, agent.args, agent.env]);
  const [last, setLast] = useState<{ key: string; outcome: Outcome }>();
  async function test(): Promise<void> {
    setLast({ key, outcome: { kind: 'trying' } });
    const outcome = await call('external.test', { agent }).then(
      (greeting): Outcome => ({ kind: 'passed', ...greeting }),
      (error): Outcome => ({ kind: 'failed', cause: messageOf(error) }),
    );
    setLast((current) => (current?.key === key ? { key, outcome } : current));
    if (outcome.kind === 'passed') await refresh('external.offer');
  }
  return { agent, outcome: last?.key === key ? last.outcome : undefined, test };
}

export function Greeting({ agent, outcome, test }: AgentTest): ReactNode {
  switch (outcome?.kind) {
    case undefined:
      return null;
    case 'trying':
      return <Banner>Starting it… A first start through npx can take a minute.</Banner>;
    case 'passed': {
      const { name, signedIn, account, reloads, methods } = outcome;
      if (!signedIn) {
        return (
          <>
            <Banner icon={LogIn} tone="accent">
              {name} answered, but is not signed in.
              {methods.length === 0 && ' Sign in with its own command in a terminal, then test again.'}
            </Banner>
            <SignIn agent={agent} methods={methods} onDone={test} />
          </>
        );
      }
      return (
        <Banner icon={Check}>
          {name} answered. {account ? `It is signed in: ${account}.` : 'It asks for no sign-in.'}
          {!reloads && ' It cannot reload a session, so a follow-up starts afresh with a recap.'}
        </Banner>
      );
    }
    case 'failed':
      return (
        <Banner tone="danger">
          <div className={styles.cause}>{outcome.cause}</div>
        </Banner>
      );
  }
}
