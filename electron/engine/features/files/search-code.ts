import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Host } from '../../base/host.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import { decodeText } from '../../base/text.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { type Call, Denial, defineTool, type Tool } from '../../calls/tool.ts';
import { ripgrepProject } from '../../workspace/ripgrep.ts';
import { FILE_ALIASES, FOLDER_ALIASES, fitting, isFolder, matcherUnder, shownUnder } from './listing.ts';

const MAX_MATCHES = 200;
/** More are gathered than shown, so that the same search gives the same answer whichever thread is fastest. */
const MAX_GATHERED = 5000;
const FORMAT = '--null --line-number --with-filename --crlf --engine=auto --max-columns=300 --max-columns-preview';

const lineCount = z.int().min(0).max(100).nullish();
const listed = z.object({
  pattern: z.string().min(1).describe('A regular expression, such as "class \\w+Error".'),
  path: z.string().nullish().describe('A folder or a file. Default: the working folder.'),
  glob: z.string().nullish().describe('Only files that match, such as "*.py"; "!*.md" leaves those out.'),
  context: lineCount.describe('Lines to show around each match.'),
});
const input = listed
  .extend({
    before: lineCount,
    after: lineCount,
    ignore_case: z.boolean().nullish(),
    case_sensitive: z.boolean().nullish(),
    literal: z.boolean().nullish(),
    multiline: z.boolean().nullish(),
    type: z.string().nullish(),
    output_mode: z.enum(['content', 'files_with_matches', 'count']).nullish(),
    limit: z.int().min(0).nullish(),
  })
  .refine(({ ignore_case, case_sensitive }) => ignore_case == null || ignore_case !== case_sensitive, {
    path: ['case_sensitive'],
    error: 'contradicts ignore_case',
  })
  .refine(({ multiline }) => !multiline, { path: ['multiline'], error: 'a match cannot span lines' });
type Search = z.infer<typeof input>;

function flagsOf(search: Search): string[] {
  const { context, before, after, ignore_case, case_sensitive, literal, type, output_mode } = search;
  const around = [`--before-context=${before ?? context ?? 0}`, `--after-context=${after ?? context ?? 0}`];
  return [
    ...{ content: around, files_with_matches: ['--max-count=1'], count: ['--count'] }[output_mode ?? 'content'],
    ...(ignore_case || case_sensitive === false ? ['--ignore-case'] : []),
    ...(literal ? ['--fixed-strings'] : []),
    ...(type ? [`--type=${type}`] : []),
  ];
}

interface Match {
  file: string;
  /** The line's number, a colon (a dash for a line of context), and its text. */
  line: string;
  /** The file may be read only with approval. */
  guarded: boolean;
}

async function gather(
  host: Pick<Host, 'answers'>,
  call: Call,
  target: ResolvedPath,
  search: Search,
): Promise<{ matches: Match[]; whole: boolean }> {
  const inFolder = await isFolder(target);
  const [cwd, name] = inFolder ? [target.real, '.'] : [dirname(target.real), `./${basename(target.real)}`];
  const wanted = matcherUnder(call.locate(cwd), search.glob);
  const actionFor = call.readingRule(target.real);
  const matches: Match[] = [];
  const args = [...FORMAT.split(' '), ...flagsOf(search), '--regexp', search.pattern, '--', name];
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
    input,
    parameters: jsonSchemaOf(listed),
    aliases: {
      pattern: ['regex', 'query'],
      path: [...FOLDER_ALIASES, ...FILE_ALIASES],
      glob: ['include', 'include_pattern', 'file_pattern'],
      context: ['-C', 'context_lines'],
      before: ['-B'],
      after: ['-A'],
      ignore_case: ['-i', 'case_insensitive'],
      literal: ['fixed_strings'],
      limit: ['head_limit', 'max_results', 'total_max_matches'],
      ignored: ['-n'],
    },
    label: ({ pattern, path }) => `Searching for ${pattern}${path && path !== '.' ? ` in ${path}` : ''}`,
    access: ({ path }) => [{ kind: 'read', path: path || '.' }],
    async run(search, call) {
      const { matches, whole } = await gather(host, call, call.locate(search.path), search);
      const refusal = await refusalOf(call, matches);
      const all = matches
        .filter(({ guarded }) => !(guarded && refusal))
        .map(({ file, line }) =>
          search.output_mode === 'files_with_matches' ? file : `${file}${/^\d+-/.test(line) ? '-' : ':'}${line}`,
        );
      const shown = fitting(all, Math.min(search.limit || MAX_MATCHES, MAX_MATCHES));
      const lines = all.length > 0 ? [...shown] : ['No matches. Ignored, binary and protected files are not searched.'];
      if (!whole) lines.push('[The search was cut short. Narrow the pattern, path or glob.]');
      else if (shown.length < all.length)
        lines.push(`[${all.length - shown.length} more. Narrow the pattern, path or glob.]`);
      if (refusal) lines.push(`[Protected files were left out. ${refusal}]`);
      return lines.join('\n');
    },
  });
}
