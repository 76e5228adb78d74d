import type { ReactNode } from 'react';
import { CopyButton } from '../code/copy-button.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import styles from './failure-output.module.css';
import { useDisclosure } from './scope.ts';

const FOLDED_LINES = 10;

interface Failure {
  output: string;
  log?: string;
}

/** In a transcript, which remembers what is open. */
export function FailureOutput({ output, log }: Failure): ReactNode {
  const [open, toggle] = useDisclosure(`output ${log}`);
  return <FoldedFailure output={output} log={log} open={open} toggle={toggle} />;
}

/** A failed command's output, folded to its first lines, which are those that fail. */
export function FoldedFailure({ output, log, open, toggle }: Failure & { open: boolean; toggle(): void }): ReactNode {
  const lines = output.split('\n');
  const folded = lines.length > FOLDED_LINES + 2 ? lines.length - FOLDED_LINES : 0;
  return (
    <div className={styles.failure}>
      <pre className={styles.output}>{open || !folded ? output : lines.slice(0, FOLDED_LINES).join('\n')}</pre>
      {(log || folded > 0) && (
        <div className={styles.footer}>
          {folded > 0 && (
            <Button variant="ghost" size="small" onPress={toggle}>
              {open ? 'Show less' : `Show ${plural(folded, 'more line')}`}
            </Button>
          )}
          {log && (
            <>
              <span className={styles.label}>Whole log</span>
              <code className={styles.path} title={log}>
                <bdi>{log}</bdi>
              </code>
              <CopyButton text={log} label="Copy the path of the log" />
            </>
          )}
        </div>
      )}
    </div>
  );
}
