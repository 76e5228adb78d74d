import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import type { AgentGreeting } from '#shared/api/external.ts';
import { messageOf } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { Screen } from '../terminal/screen.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import styles from './external.module.css';

interface SignInProps {
  agent: ExternalAgentSettings;
  methods: AgentGreeting['methods'];
  onDone(): void;
}

/** An agent's own ways to sign in. One that is under way is stopped when this leaves the screen. */
export function SignIn({ agent, methods, onDone }: SignInProps): ReactNode {
  const [id, setId] = useState<string>();
  const [failure, setFailure] = useState<string>();
  const cancelButton = useRef<HTMLButtonElement>(null);
  const leave = useCallback(() => cancelButton.current?.focus(), []);
  const [terminal] = useCall('terminals.list', id ? { sessionId: id } : undefined).data ?? [];
  const stop = useCallback(() => void (id && act('external.stopSignIn', { id })), [id]);
  useEffect(() => stop, [stop]);

  async function start(methodId: string): Promise<void> {
    const id = crypto.randomUUID();
    setId(id);
    setFailure(undefined);
    await call('external.signIn', { id, agent, methodId }).then(onDone, (error) => setFailure(messageOf(error)));
    setId(undefined);
  }

  if (id) {
    const cancel = (
      <Button ref={cancelButton} size="small" onPress={stop}>
        Cancel sign-in
      </Button>
    );
    return (
      <div className={styles.signIn}>
        <Banner actions={cancel}>
          {terminal ? 'Follow its steps below.' : 'Signing in… It may open your browser.'}
        </Banner>
        {terminal && (
          <div className={styles.terminal}>
            <Screen terminal={terminal} onLeave={leave} />
          </div>
        )}
      </div>
    );
  }
  return (
    <div className={styles.signIn}>
      <fieldset aria-label="Ways to sign in" className={styles.presets}>
        {methods.map((method) => (
          <Button key={method.id} size="small" onPress={() => start(method.id)}>
            <span title={method.description}>{method.name}</span>
          </Button>
        ))}
      </fieldset>
      {failure && (
        <Banner tone="danger">
          <div className={styles.cause}>{failure}</div>
        </Banner>
      )}
    </div>
  );
}
