import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Host } from '../../base/host.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import { decodeText } from '../../base/text.ts';
import { type Call, Denial, defineTool, type Tool } from '../../calls/tool.ts';
import { ripgrepProject } from '../../workspace/ripgrep.ts';
import { fitting, isFolder, matcherUnder, shownUnder } from './listing.ts';

const MAX_MATCHES = 200;
/** More are gathered than shown, so that the same search gives the same answer whichever thread is fastest. */
const MAX_GATHERED = 5000;
const FORMAT = '--null --line-number --with-filename --crlf --engine=auto --max-columns=300 --max-columns-preview';

interface Match {
  file: string;
  /** The line's number, a colon, and its text. */
  line: string;
  /** The file may be read only with approval. */
  guarded: boolean;
}

async function gather(
  host: Pick<Host, 'answers'>,
  call: Call,
  target: ResolvedPath,
  pattern: string,
  glob: string | null | undefined,
): Promise<{ matches: Match[]; whole: boolean }> {
  const inFolder = await isFolder(target);
  const [cwd, name] = inFolder ? [target.real, '.'] : [dirname(target.real), `./${basename(target.real)}`];
  const wanted = matcherUnder(call.locate(cwd), glob);
  const actionFor = call.readingRule(target.real);
  const matches: Match[] = [];
  const args = [...FORMAT.split(' '), '--regexp', pattern, '--', name];
  const whole = await ripgrepProject({ args, cwd, separator: '\n', signal: call.run.signal }, (record) => {
    const split = record.indexOf(0);
    if (split < 0) return true;
    const path = record.toString('utf8', 0, split).replace(/^(\.\/)+/, '');
    const file = inFolder ? shownUnder(target, path) : target.shown;
    if (!wanted(path)) return true;
    const action = inFolder ? actionFor(join(cwd, path)) : 'allow';
    // That a file matched says something of its content, so one that nobody can approve is passed over in silence.
    if (action === 'deny' || (action === 'ask' && host.answers === 'nothing')) return true;
    const line = decodeText(record.subarray(split + 1)).text.trimEnd();
    return matches.push({ file, line, guarded: action === 'ask' }) < MAX_GATHERED;
  });
  return { matches: matches.sort((a, b) => (a.file < b.file ? -1 : Number(a.file > b.file))), whole };
}

/** Asks for the guarded files among the matches, and returns the reason if they are refused. */
async function refusalOf(call: Call, matches: Match[]): Promise<string | undefined> {
  const files = new Set(matches.filter(({ guarded }) => guarded).map(({ file }) => file));
  try {
    if (files.size > 0) await call.authorize([...files].map((path) => ({ kind: 'read', path })));
    return undefined;
  } catch (error) {
    if (error instanceof Denial) return error.message;
    throw error;
  }
}

export function searchCodeTool(host: Pick<Host, 'answers'>): Tool {
  return defineTool({
    name: 'search_code',
    kind: 'search',
    description: `Search the contents of files with a regular expression (ripgrep). Gives up to ${MAX_MATCHES} lines as path:line:text.
Case matters unless the pattern starts with (?i). Escape ( ) [ ] { } . * + ? to match them as text. A match cannot span lines.
Ignored and binary files are skipped; to search an ignored file or folder, name it as the path. Prefer this to grep in the shell.`,
    input: z.object({
      pattern: z.string().min(1).describe('A regular expression, such as "class \\w+Error".'),
      path: z.string().nullish().describe('A folder or a file. Default: the working folder.'),
      glob: z.string().nullish().describe('Only files that match, such as "*.py"; "!*.md" leaves those out.'),
    }),
    label: ({ pattern, path }) => `Searching for ${pattern}${path && path !== '.' ? ` in ${path}` : ''}`,
    access: ({ path }) => [{ kind: 'read', path: path || '.' }],
    async run({ pattern, path, glob }, call) {
      const { matches, whole } = await gather(host, call, call.locate(path), pattern, glob);
      const refusal = await refusalOf(call, matches);
      const all = matches.filter(({ guarded }) => !(guarded && refusal)).map(({ file, line }) => `${file}:${line}`);
      const shown = fitting(all, MAX_MATCHES);
      const lines = all.length > 0 ? [...shown] : ['No matches. Ignored, binary and protected files are not searched.'];
      if (!whole) lines.push('[The search was cut short. Narrow the pattern, path or glob.]');
      else if (shown.length < all.length)
        lines.push(`[${all.length - shown.length} more. Narrow the pattern, path or glob.]`);
      if (refusal) lines.push(`[Protected files were left out. ${refusal}]`);
      return lines.join('\n');
    },
  });
}
