import { z } from 'zod';
import type { CallResult } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { MAX_IMAGE_BYTES } from '#shared/limits.ts';
import type { Image } from '#shared/messages.ts';
import { decodeAnyText } from '../../base/legacy-text.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import { isBinary } from '../../base/text.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { withPlainEnds } from '../../workspace/splice.ts';
import { MAX_FILE_BYTES, megabytes, missingFile, readBytes, statFile } from '../../workspace/text-file.ts';
import { LineWindow, readStart, streamInto } from './line-window.ts';
import type { SeenFiles } from './seen-files.ts';

const DEFAULT_LINES = 2000;

/** Matched against a file's first bytes in hex. */
const SIGNATURES: [RegExp, Image['mediaType']][] = [
  [/^89504e470d0a1a0a/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^474946383[79]61/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
];

function asImage({ shown }: ResolvedPath, bytes: Buffer, size: number): CallResult | undefined {
  const mediaType = SIGNATURES.find(([start]) => start.test(bytes.toString('hex', 0, 12)))?.[1];
  if (!mediaType) return undefined;
  if (size > MAX_IMAGE_BYTES) {
    throw new Fault(`${shown} is an image of ${megabytes(size)}, and the limit is ${megabytes(MAX_IMAGE_BYTES)}.`);
  }
  return { outcome: 'ok', output: `${shown} is an image.`, images: [{ mediaType, base64: bytes.toString('base64') }] };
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

export function readFileTool(seen: SeenFiles): Tool {
  return defineTool({
    name: 'read_file',
    kind: 'read',
    description: `Read a text file, or look at a PNG, JPEG, GIF or WebP image.
Each line comes as its number, a tab, then its text; the number and the tab are not part of the file.
Gives up to ${DEFAULT_LINES} lines and says how to continue. In a big file, find the place with search_code and read around it.
Very long lines are cut; read one with limit 1 to get more of it. Ask for all the files you need in one reply.`,
    input: z.object({
      path: z.string().min(1).describe('Relative to the working folder, or absolute.'),
      offset: z.int().min(0).nullish().describe('The first line to read, counted from 1.'),
      limit: z.int().min(1).nullish().describe('How many lines to read.'),
    }),
    label: ({ path }) => `Reading ${path}`,
    access: ({ path }) => [{ kind: 'read', path }],
    async run({ path, offset, limit }, call) {
      const place = call.locate(path);
      const stats = statFile(place);
      if (!stats) throw missingFile(place);
      const huge = stats.size > MAX_FILE_BYTES;
      const bytes = huge ? await readStart(place.real) : await readBytes(place, stats);
      const image = asImage(place, bytes, stats.size);
      if (image) return image;
      if (isBinary(bytes)) throw new Fault(`${place.shown} is a binary file of ${stats.size} bytes, not text.`);

      const first = offset || 1;
      const window = new LineWindow(first, limit ?? DEFAULT_LINES);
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
