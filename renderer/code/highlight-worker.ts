import type { Language } from './languages.ts';
import { tokenize } from './tokenize.ts';

self.onmessage = async ({ data, ports }: MessageEvent<{ text: string; language: Language }>) => {
  // Code that cannot be highlighted stays plain.
  ports[0]?.postMessage(await tokenize(data.text, data.language).catch(() => []));
};
