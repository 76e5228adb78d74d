// Texts are read before the first paint, so they are in localStorage. Images are too large for it.
import { createStore, del, entries, set } from 'idb-keyval';
import type { Attachment } from './images.ts';

const TEXT_PREFIX = 'coppice.draft.';
const SAVE_AFTER_MS = 300;

const unsaved = new Map<string, string>();
const imageStore = createStore('coppice.drafts', 'images');

function flushTexts(): void {
  for (const [key, text] of unsaved) {
    localStorage.removeItem(TEXT_PREFIX + key);
    try {
      if (text) localStorage.setItem(TEXT_PREFIX + key, text);
    } catch {
      // A draft that is too long to store lasts as long as the window.
    }
  }
  unsaved.clear();
}

window.addEventListener('pagehide', flushTexts);

export function storeText(key: string, text: string): void {
  if (unsaved.size === 0) setTimeout(flushTexts, SAVE_AFTER_MS);
  unsaved.set(key, text);
}

export function storedTexts(): [key: string, text: string][] {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(TEXT_PREFIX))
    .map((name) => [name.slice(TEXT_PREFIX.length), localStorage.getItem(name) ?? '']);
}

export function storeImages(key: string, images: readonly Attachment[]): void {
  (images.length > 0 ? set(key, images, imageStore) : del(key, imageStore)).catch(() => {
    // Images that find no room last as long as the window.
  });
}

export function storedImages(): Promise<[key: string, images: Attachment[]][]> {
  return entries<string, Attachment[]>(imageStore).catch(() => []);
}
