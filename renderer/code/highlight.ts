import { useQuery } from '@tanstack/react-query';
import { type Language, languageOf } from './languages.ts';
import type { Token } from './tokenize.ts';

const MAX_HIGHLIGHTED_CHARS = 200_000;

let worker: Worker | undefined;

/** Compiling one grammar takes longer than several frames, so none of it happens on the window's thread. */
function highlight(text: string, language: Language): Promise<Token[][]> {
  worker ??= new Worker(new URL('./highlight-worker.ts', import.meta.url), { type: 'module' });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ text, language }, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }: MessageEvent<Token[][]>) => {
      port1.close();
      resolve(data);
    };
  });
}

/** The tokens of each line of `text`, once they are ready. `tagOrPath` is a code fence's tag or a file's path. */
export function useHighlight(text: string, tagOrPath: string | undefined): Token[][] | undefined {
  const language = text.length <= MAX_HIGHLIGHTED_CHARS ? languageOf(tagOrPath ?? '') : undefined;
  return useQuery({
    queryKey: language ? ['highlight', language, text] : ['highlight'],
    queryFn: () => (language ? highlight(text, language) : []),
    enabled: language !== undefined,
    gcTime: 60_000,
    structuralSharing: false,
  }).data;
}
