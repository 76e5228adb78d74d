import { RotateCcw } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { TerminalInfo } from '#shared/api/workbench.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorState } from '../ui/states.tsx';
import { useTerminals } from './state.ts';
import styles from './terminal.module.css';

interface ScreenProps {
  terminal: TerminalInfo;
  /** Must be stable. */
  onLeave(): void;
}

export function Screen({ terminal: { id, exitCode }, onLeave }: ScreenProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [attempt, setAttempt] = useState<{ error?: unknown; focus?: boolean }>({});

  useEffect(() => {
    const element = host.current;
    if (!element || attempt.error) return;
    if (attempt.focus) useTerminals.setState({ toFocus: id });
    const mounted = new AbortController();
    import('./emulator.ts')
      .then(({ mountEmulator }) => mountEmulator(element, { terminalId: id, signal: mounted.signal, onLeave }))
      .catch((error: unknown) => mounted.signal.aborted || setAttempt({ error }));
    return () => mounted.abort();
  }, [id, attempt, onLeave]);

  const restart = (): void => {
    setAttempt({ focus: true });
  };
  if (attempt.error) return <ErrorState title="The shell did not start" error={attempt.error} onRetry={restart} />;
  const again = (
    <Button size="small" icon={RotateCcw} onPress={restart}>
      New shell
    </Button>
  );
  return (
    <>
      <div className={styles.screen}>
        <div ref={host} className={styles.host} />
      </div>
      {exitCode !== undefined && (
        <div className={styles.ended}>
          <Banner actions={again}>The shell exited with code {exitCode}.</Banner>
        </div>
      )}
    </>
  );
}
