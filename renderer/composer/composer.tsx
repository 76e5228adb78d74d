import { ArrowUp, ImagePlus, X } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import { FileTrigger } from 'react-aria-components';
import { Banner } from '../ui/banner.tsx';
import { IconButton } from '../ui/button.tsx';
import styles from './composer.module.css';
import { attach, changeDraft, getDraft, type Send, sendDraft, useDraft } from './drafts.ts';
import { IMAGE_TYPES, imageUrl } from './images.ts';
import { MessageField, type MessageFieldProps } from './message-field.tsx';

interface ComposerProps extends Omit<MessageFieldProps, 'onSubmit'> {
  send: Send;
  /** The choices beside the Send button. */
  children: ReactNode;
}

export function Composer({ send, children, ...field }: ComposerProps): ReactNode {
  const { draftKey } = field;
  const { images, error, empty } = useDraft(draftKey, ({ text, images, error }) => ({
    images,
    error,
    empty: images.length === 0 && !/\S/.test(text),
  }));
  const [dropping, setDropping] = useState(false);
  const submit = (): void => void sendDraft(draftKey, send);
  const detach = (id: string): void =>
    changeDraft(draftKey, { images: getDraft(draftKey).images.filter((image) => image.id !== id), wantsFocus: true });

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    setDropping(event.type === 'dragover');
    if (event.type === 'drop') void attach(draftKey, [...event.dataTransfer.files]);
  }

  return (
    <div className={styles.composer}>
      {error && (
        <Banner tone="danger" onDismiss={() => changeDraft(draftKey, { error: undefined })}>
          {error}
        </Banner>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the button below attaches images without a pointer. */}
      <div
        className={styles.box}
        data-dropping={dropping || undefined}
        onDragOver={onDrag}
        onDragLeave={onDrag}
        onDrop={onDrag}
      >
        {images.length > 0 && (
          <ul className={styles.images} aria-label="Attached images">
            {images.map((image) => (
              <li key={image.id}>
                <img src={imageUrl(image)} alt={image.name} />
                <IconButton
                  icon={X}
                  variant="secondary"
                  size="small"
                  label={`Remove ${image.name}`}
                  onPress={() => detach(image.id)}
                />
              </li>
            ))}
          </ul>
        )}
        <MessageField {...field} onSubmit={submit} />
        <div className={styles.bar}>
          <div className={styles.choices}>{children}</div>
          <FileTrigger
            allowsMultiple
            acceptedFileTypes={IMAGE_TYPES}
            onSelect={(files) => attach(draftKey, [...(files ?? [])])}
          >
            <IconButton icon={ImagePlus} label="Attach images" />
          </FileTrigger>
          <IconButton
            icon={ArrowUp}
            variant="primary"
            label="Send"
            shortcut="Enter"
            isDisabled={empty}
            onPress={submit}
          />
        </div>
      </div>
    </div>
  );
}
