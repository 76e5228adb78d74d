import { Fault } from '#shared/errors.ts';
import { inWorker } from '../../base/in-worker.ts';
import type { PdfJob, PdfText } from './pdf-text.worker.ts';

export const MAX_PDF_BYTES = 100 * 2 ** 20;
const MAX_PAGES = 50;
/** Leaves room in one read for the lines' numbers. */
const MAX_CHARS = 35_000;

const REFUSALS = {
  password: 'is a PDF that needs a password. Ask for a copy without one.',
  damaged: 'is a damaged or incomplete PDF, and cannot be read.',
};

export function isPdf(start: Buffer): boolean {
  return /^(\xef\xbb\xbf)?\s*%PDF-\d/.test(start.toString('latin1', 0, 1024));
}

function rangeOf(pages: string): { first: number; last: number } {
  const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–])\s*(\d*))?\s*$/.exec(pages) ?? [];
  const [first, last] = [Number(from), dash ? Number(to || Number.POSITIVE_INFINITY) : Number(from)];
  if (first >= 1 && last >= first) return { first, last };
  throw new Fault(`pages must be one page or one range, counted from 1, such as "3" or "3-7", not "${pages}".`);
}

/** The text of as many of the pages as fit in one read, and a note that says where to continue. */
export async function readPdf(
  bytes: Buffer,
  name: string,
  range: string,
  signal: AbortSignal,
): Promise<{ text: string; note?: string }> {
  const { first, last } = rangeOf(range);
  const data: PdfJob = { bytes, first, last: Math.min(last, first + MAX_PAGES - 1), maxChars: MAX_CHARS };
  const answer = await inWorker<PdfText>({ worker: 'pdf-text', data, subject: name, signal });
  if ('refused' in answer) throw new Fault(`${name} ${REFUSALS[answer.refused]}`);
  const { total, pages } = answer;
  if (pages.length === 0) throw new Fault(`${name} has no page ${first}. Its last page is ${total}.`);
  const text = pages
    .map(
      (page, at) =>
        `[Page ${first + at} of ${total}]\n${page || '[No text. The page is blank, or a scan that needs OCR.]'}`,
    )
    .join('\n');
  const next = first + pages.length;
  const end = Math.min(last, total);
  return { text, note: next <= end ? `[For the next pages, use pages "${next}-${end}" and no offset.]` : undefined };
}
