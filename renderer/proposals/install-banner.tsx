import { Package } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { listOf } from '#shared/landing.ts';
import type { SessionProps } from '../feature.ts';
import { Ticks } from '../review/ticks.tsx';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { FoldedFailure } from '../transcript/failure-output.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import styles from './proposals.module.css';

/** Offers to install, in the person's folder, the packages that landed work asks for. */
export function InstallBanner({ session: { id: sessionId } }: SessionProps): ReactNode {
  const [open, setOpen] = useState(false);
  const due = useCall('proposals.dueInstall', { sessionId }).data;
  if (!due) return null;
  const { files, command, running, failure } = due;
  const install = (
    <Button size="small" isDisabled={running} onPress={() => act('proposals.install', { sessionId })}>
      {running ? 'Installing…' : 'Install'}
    </Button>
  );
  const text = failure
    ? `\`${command}\` failed in your folder.`
    : `Landed work changed the packages in ${listOf(files, 2)}. Your folder needs \`${command}\`.`;
  return (
    <Banner
      tone={failure ? 'danger' : 'accent'}
      icon={Package}
      actions={install}
      onDismiss={() => act('proposals.dismissInstall', { sessionId })}
    >
      <Ticks text={text} />
      {failure && (
        <div className={styles.failure}>
          <FoldedFailure {...failure} open={open} toggle={() => setOpen(!open)} />
        </div>
      )}
    </Banner>
  );
}
