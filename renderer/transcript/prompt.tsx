import { Clock, GitBranch } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { Image } from '#shared/messages.ts';
import { plural } from '#shared/plural.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { EntryOf } from '#shared/transcript.ts';
import { CopyButton } from '../code/copy-button.tsx';
import { insertIntoComposer } from '../composer/drafts.ts';
import { imageUrl } from '../composer/images.ts';
import { contributions } from '../feature.ts';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useSessionValue } from '../state/sessions.ts';
import { openSession } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { formatTime } from '../ui/format.ts';
import { Slots } from '../ui/slots.tsx';
import { toast } from '../ui/toast.tsx';
import { Clipped } from './cards.tsx';
import styles from './message.module.css';
import { useDisclosure, useScope } from './scope.ts';

/** Laying out more than this for a prompt that is clipped anyway would hold up the window. */
const PREVIEW_CHARS = 4000;

/** The new session's composer holds the prompt at `index`, or `instead` of it what the person has typed. */
export async function forkAt(
  sessionId: string,
  index: number,
  images: readonly Image[] = [],
  instead = '',
): Promise<void> {
  const { session, text } = await call('sessions.fork', { sessionId, index });
  insertIntoComposer(session.id, instead || text, images);
  openSession(session.id);
}

export function Prompt({ entry, latest }: { entry: EntryOf<'prompt'>; latest: boolean }): ReactNode {
  const { sessionId } = useScope();
  const { key, from, text, images, index, at } = entry;
  const [whole] = useDisclosure(key);
  const nested = useSessionValue(sessionId, (session) => session.external?.nested === true);
  const awaited = useSessionValue(sessionId, ({ status }) => latest && from === 'person' && isActive(status));
  return (
    <article className={styles.prompt} aria-label={from === 'person' ? 'Your message' : 'Message from the parent'}>
      <div className={styles.content}>
        {from === 'parent' && <p className={styles.meta}>From the parent agent</p>}
        {text && (
          <Clipped id={key}>
            <p className={styles.text}>{whole ? text : text.slice(0, PREVIEW_CHARS)}</p>
          </Clipped>
        )}
        {images.length > 0 && <Pictures images={images} />}
      </div>
      <span className={styles.stamp}>{awaited ? 'Delivered' : formatTime(at)}</span>
      <div className={styles.actions}>
        <CopyButton text={text} label="Copy message" />
        {!nested && (
          <IconButton
            icon={GitBranch}
            size="small"
            label="Fork from here"
            onPress={() => attempt(() => forkAt(sessionId, index, images))}
          />
        )}
        <Slots of={contributions('promptActions')} props={{ sessionId, index, text }} />
      </div>
    </article>
  );
}

function Pictures({ images }: { images: Image[] }): ReactNode {
  const [enlarged, setEnlarged] = useState<Image>();
  return (
    <div className={styles.pictures}>
      {images.map((image, at) => (
        <button key={at} type="button" onClick={() => setEnlarged(image)}>
          <img src={imageUrl(image)} alt={`Attachment ${at + 1}`} />
        </button>
      ))}
      {enlarged && (
        <Dialog title="Attached image" size="full" onClose={() => setEnlarged(undefined)}>
          <img className={styles.enlarged} src={imageUrl(enlarged)} alt="The attachment, enlarged" />
        </Dialog>
      )}
    </div>
  );
}

type QueuedProps = Session['queued'][number] & { sessionId: string };

export const QueuedPrompt = memo(function QueuedPrompt({ sessionId, id, text, images: count }: QueuedProps): ReactNode {
  const elsewhere = useSessionValue(sessionId, (session) => session.elsewhere);
  async function withdraw(): Promise<void> {
    const images = await call('sessions.withdraw', { sessionId, messageId: id });
    if (images) insertIntoComposer(sessionId, text, images);
    else toast('That message has already been delivered.');
  }
  return (
    <article className={styles.prompt} data-queued aria-label="Queued message">
      <p className={styles.text}>{text.slice(0, PREVIEW_CHARS)}</p>
      <span className={styles.stamp}>
        <Clock size={12} />
        Queued{count ? `, with ${plural(count, 'image')}` : ''}
      </span>
      {!elsewhere && (
        <Button variant="ghost" size="small" className={styles.withdraw} onPress={() => attempt(withdraw)}>
          Withdraw
        </Button>
      )}
    </article>
  );
});
