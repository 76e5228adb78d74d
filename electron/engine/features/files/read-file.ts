import type { Stats } from 'node:fs';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { MAX_IMAGE_BYTES } from '#shared/limits.ts';
import { fitImage, imageTypeOf } from '../../base/images.ts';
import { decodeAnyText } from '../../base/legacy-text.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import { isBinary } from '../../base/text.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { withPlainEnds } from '../../workspace/splice.ts';
import { MAX_FILE_BYTES, megabytes, missingFile, readBytes, statFile } from '../../workspace/text-file.ts';
import { readHistory } from './git-history.ts';
import { LineWindow, readStart, streamInto } from './line-window.ts';
import { FILE_ALIASES } from './listing.ts';
import { isPdf, MAX_PDF_BYTES, readPdf } from './pdf.ts';
import type { SeenFiles } from './seen-files.ts';

const DEFAULT_LINES = 2000;

const listed = z.object({
  path: z.string().min(1).describe('Relative to the working folder, or absolute.'),
  offset: z.int().min(0).nullish().describe('The first line to read, counted from 1.'),
  limit: z.int().min(1).nullish().describe('How many lines to read.'),
  pages: z.string().nullish().describe('Of a PDF, such as "3-7".'),
  history: z
    .string()
    .nullish()
    .describe('From git, for a file or folder: "log", "blame", or a commit for its changes.'),
});
const input = listed.extend({
  pages: z.union([z.string(), z.int().transform(String)]).nullish(),
  end_line: z.int().nullish(),
  view_range: z.array(z.int()).length(2).nullish(),
});

/** Other agents name the last line, or -1 for the end, in place of a count. */
function linesOf({ offset, limit, end_line, view_range }: z.infer<typeof input>): { first: number; count: number } {
  if (view_range && (offset ?? end_line) != null) throw new Fault('Give view_range or offset and end_line, not both.');
  const [start, last] = view_range ?? [offset, end_line];
  const first = Math.max(start ?? 1, 1);
  if (last == null || last === -1) return { first, count: limit ?? DEFAULT_LINES };
  const [name, count] = [view_range ? 'view_range' : 'end_line', last - first + 1];
  if (count < 1) throw new Fault(`${name} ends at line ${last}, which is before line ${first}.`);
  if (limit && limit !== count) throw new Fault(`${name} and limit disagree. Give only limit.`);
  return { first, count };
}

/** An image or a PDF can only be read whole. */
function readWhole(place: ResolvedPath, stats: Stats, kind: string, limit: number): Promise<Buffer> {
  if (stats.size <= limit) return readBytes(place, stats);
  throw new Fault(`${place.shown} is ${kind} of ${megabytes(stats.size)}, and the limit is ${megabytes(limit)}.`);
}

function describe(window: LineWindow, first: number, counted: boolean): string {
  const { shown, total, more } = window;
  if (total === 0) return 'The file is empty.';
  if (shown.length === 0) throw new Fault(`The file has ${total} lines, so there is no line ${first}.`);
  if (!more) return shown.join('\n');
  const next = first + shown.length;
  const range = `Lines ${first}-${next - 1}${counted ? ` of ${total}` : ''}`;
  return `${shown.join('\n')}\n\n[${range}. Continue with offset ${next}.]`;
}

function windowOn(text: string, args: z.infer<typeof input>): string {
  const { first, count } = linesOf(args);
  const window = new LineWindow(first, count);
  window.push(text);
  window.end();
  return describe(window, first, true);
}

export function readFileTool(seen: SeenFiles, checkouts: Checkouts): Tool {
  return defineTool({
    name: 'read_file',
    kind: 'read',
    description: `Read a text file or a PDF's text, or look at a PNG, JPEG, GIF or WebP image.
Each line comes as its number, a tab, then its text; the number and the tab are not part of the file.
Gives up to ${DEFAULT_LINES} lines and says how to continue. In a big file, find the place with search_code and read around it.
Very long lines are cut; read one with limit 1 to get more of it. Ask for all the files you need in one reply.`,
    input,
    parameters: jsonSchemaOf(listed),
    aliases: {
      path: FILE_ALIASES,
      offset: ['start_line', 'line_start', 'start_line_one_indexed'],
      limit: ['max_lines', 'num_lines', 'line_count'],
      end_line: ['line_end', 'end_line_one_indexed_inclusive'],
      pages: ['page'],
    },
    label: ({ path }) => `Reading ${path}`,
    access: ({ path }) => [{ kind: 'read', path }],
    async run(args, call) {
      const place = call.locate(args.path);
      if (args.history) return windowOn(await readHistory(checkouts, call, place, args.history), args);
      const stats = statFile(place);
      if (!stats) throw missingFile(place);
      const huge = stats.size > MAX_FILE_BYTES;
      const bytes = huge ? await readStart(place.real) : await readBytes(place, stats);
      const mediaType = imageTypeOf(bytes);
      if (mediaType) {
        const base64 = (huge ? await readWhole(place, stats, 'an image', MAX_IMAGE_BYTES) : bytes).toString('base64');
        const { image, note } = await fitImage({ mediaType, base64 }, place.shown, call.run.signal);
        return { outcome: 'ok', output: note ?? `${place.shown} is an image.`, images: [image] };
      }

      const { first, count } = linesOf(args);
      const window = new LineWindow(first, count);
      if (isPdf(bytes)) {
        const whole = huge ? await readWhole(place, stats, 'a PDF', MAX_PDF_BYTES) : bytes;
        const { text, note } = await readPdf(whole, place.shown, args.pages || '1-', call.run.signal);
        return windowOn(text, args) + (note ? `\n\n${note}` : '');
      }
      if (isBinary(bytes)) throw new Fault(`${place.shown} is a binary file of ${stats.size} bytes, not text.`);
      if (args.pages) throw new Fault(`pages is for PDFs, and ${place.shown} is text. Use offset and limit.`);
      if (huge) {
        await streamInto(window, place.real, bytes, call.run.signal);
        return describe(window, first, false);
      }
      window.push(withPlainEnds((await decodeAnyText(bytes)).text));
      window.end();
      const output = describe(window, first, true);
      seen.mark(call.run.session.id, place.real, bytes);
      return output;
    },
  });
}
