import { create } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import { messageOf } from '#shared/errors.ts';
import { MAX_IMAGES } from '#shared/limits.ts';
import type { Image } from '#shared/messages.ts';
import { onPush } from '../state/bridge.ts';
import { storedImages, storedTexts, storeImages, storeText } from './draft-storage.ts';
import { type Attachment, readImage } from './images.ts';

export interface Draft {
  text: string;
  images: readonly Attachment[];
  /** Why the last send or attachment failed. */
  error?: string;
  /** The composer is to take the focus, now or when it is next shown. */
  wantsFocus?: boolean;
}

const BLANK: Draft = { text: '', images: [] };

/** By session id, or by `new:` and the project for a session that has not begun. */
const useDrafts = create<Record<string, Draft | undefined>>(() =>
  Object.fromEntries(storedTexts().map(([key, text]) => [key, { ...BLANK, text }])),
);

export function useDraft<Value>(key: string, pick: (draft: Draft) => Value): Value {
  return useDrafts(useShallow((drafts) => pick(drafts[key] ?? BLANK)));
}

export function getDraft(key: string): Draft {
  return useDrafts.getState()[key] ?? BLANK;
}

export function changeDraft(key: string, changes: Partial<Draft>): void {
  const before = getDraft(key);
  const { text, images } = changes;
  useDrafts.setState({ [key]: { ...before, ...changes } });
  if (text !== undefined) storeText(key, text);
  if (images && images.length + before.images.length > 0) storeImages(key, images);
}

void storedImages().then((stored) => {
  for (const [key, images] of stored)
    useDrafts.setState({ [key]: { ...getDraft(key), images: [...images, ...getDraft(key).images] } });
});

onPush('commit', ({ removed }) => {
  for (const id of removed) changeDraft(id, BLANK);
});

export function focusComposer(sessionId: string): void {
  changeDraft(sessionId, { wantsFocus: true });
}

/** Adds to the session's draft, after whatever is there, and gives its composer the focus. */
export function insertIntoComposer(sessionId: string, text: string, images: readonly Image[] = []): void {
  const draft = getDraft(sessionId);
  changeDraft(sessionId, {
    text: [draft.text.trimEnd(), text].filter(Boolean).join('\n\n'),
    images: [...draft.images, ...images.map((image) => ({ ...image, id: crypto.randomUUID(), name: 'image' }))],
    wantsFocus: true,
  });
}

/** Attaches the files that can be, and says why the others cannot. */
export async function attach(key: string, files: readonly File[]): Promise<void> {
  const refusals = new Set<string>();
  for (const file of files) {
    try {
      const image = await readImage(file);
      const { images } = getDraft(key);
      if (images.length < MAX_IMAGES) changeDraft(key, { images: [...images, image] });
      else refusals.add(`A message can have at most ${MAX_IMAGES} images.`);
    } catch (error) {
      refusals.add(messageOf(error));
    }
  }
  changeDraft(key, { error: [...refusals].join(' ') || undefined });
}

const sent = new EventTarget();

/** Returns the function that ends the subscription. */
export function onSent(key: string, listener: () => void): () => void {
  sent.addEventListener(key, listener);
  return () => sent.removeEventListener(key, listener);
}

export type Send = (text: string, images: Image[]) => Promise<unknown>;

/** Empties the composer at once, so that the next message can be typed, and puts everything back if `send` fails. */
export async function sendDraft(key: string, send: Send): Promise<void> {
  const { text, images } = getDraft(key);
  if (!text.trim() && images.length === 0) return;
  changeDraft(key, { ...BLANK, error: undefined });
  try {
    await send(
      text,
      images.map(({ mediaType, base64 }) => ({ mediaType, base64 })),
    );
    sent.dispatchEvent(new Event(key));
  } catch (error) {
    const since = getDraft(key);
    changeDraft(key, {
      text: [text, since.text].filter(Boolean).join('\n\n'),
      images: [...images, ...since.images],
      error: messageOf(error),
    });
  }
}
