import { parentPort, workerData } from 'node:worker_threads';
import { getDocumentProxy } from 'unpdf';

export interface PdfJob {
  bytes: Uint8Array;
  first: number;
  last: number;
  /** No page is begun that would take the text past this, except the first. */
  maxChars: number;
}

export type PdfText = { total: number; pages: string[] } | { refused: 'password' | 'damaged' };

async function extract({ bytes, first, last, maxChars }: PdfJob): Promise<PdfText> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
  const pages: string[] = [];
  let chars = 0;
  for (let number = first; number <= Math.min(last, pdf.numPages); number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    const text = items
      .map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''))
      .join('')
      .trim();
    chars += text.length;
    if (chars > maxChars && pages.length > 0) break;
    pages.push(text);
  }
  return { total: pdf.numPages, pages };
}

function refusal(error: unknown): PdfText {
  const name = error instanceof Error ? error.name : '';
  if (name === 'PasswordException') return { refused: 'password' };
  if (name === 'InvalidPDFException' || name === 'UnknownErrorException') return { refused: 'damaged' };
  throw error;
}

void extract(workerData)
  .catch(refusal)
  .then((text) => parentPort?.postMessage(text));
