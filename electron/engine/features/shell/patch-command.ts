// Some models are trained to run `apply_patch` as a program. There is none, so such a command stands for the tool.
import { isAbsolute } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { readWord } from '../../base/shell-words.ts';

const BEGIN = '*** Begin Patch';
const OPENER = String.raw`<<-? *(?<quote>['"]?)(?<end>\w+)\k<quote>`;
/** Each is followed by the lines of the document, and then by `after`. */
const HEREDOCS = [
  { start: `apply_?patch *${OPENER}`, after: '' },
  { start: String.raw`cat *${OPENER} *\| *apply_?patch`, after: '' },
  { start: String.raw`apply_?patch +"\$\(cat *${OPENER}`, after: ')"' },
].map(({ start, after }) => ({ start: new RegExp(String.raw`^${start} *\r?\n`), after }));

interface PatchCall {
  patch: string;
  cwd: string;
}

function heredocPatch(line: string): string | undefined {
  for (const { start, after } of HEREDOCS) {
    const opened = start.exec(line);
    if (!opened) continue;
    const body = line.slice(opened[0].length);
    const document = opened[0].includes('<<-') ? body.replace(/^\t+/gm, '') : body;
    // A patch that lacks its last line ends with the document. As in bash, that need not be closed.
    const last = new RegExp(String.raw`^\*{3} End Patch|(?=^${opened.groups?.end}$)`, 'm').exec(document);
    const patch = last ? document.slice(0, last.index + last[0].length) : document;
    const rest = document.slice(patch.length).replace(/\s/g, '');
    // Without quotes, `\$` may be meant for the shell or for the file.
    const ambiguous = !opened.groups?.quote && /\\[$`]/.test(patch);
    return [`${opened.groups?.end}${after}`, after].includes(rest) && !ambiguous ? patch : undefined;
  }
  return undefined;
}

function parse(line: string, cwd: string): PatchCall | undefined {
  const patch = heredocPatch(line);
  if (patch) return { patch, cwd };
  const { word: program, rest: args } = readWord(line);
  const { word, rest } = readWord(args);
  if (/^apply_?patch$/.test(program)) return rest || args.startsWith('"$(') ? undefined : { patch: word, cwd };
  if (program === 'cd' && /^[^-$`][^$`]*$/.test(word) && rest.startsWith('&&')) {
    return parse(rest.slice(2).trimStart(), isAbsolute(word) || word.startsWith('~') ? word : `${cwd}/${word}`);
  }
  const script = /^(ba|z)?sh$/.test(program) && /^-l?c$/.test(word) ? readWord(rest) : undefined;
  return script && !script.rest ? parse(script.word.trim(), cwd) : undefined;
}

/**
 * The arguments for `apply_patch`, if a patch is all that the command does. One that does more is refused, since its
 * other parts would run as if the patch had been applied.
 */
export function patchIn(command: string, cwd: string): PatchCall | undefined {
  if (!command.includes(BEGIN)) return undefined;
  const found = parse(command.trim(), cwd);
  if (found) return found;
  // Past the line that opens a document, the word is only text.
  const head = command
    .slice(0, command.indexOf(BEGIN))
    .split(/(<<.*)/, 2)
    .join('');
  if (!head.split(/[;&|(\n]/).some((part) => /^apply_?patch\b/.test(part.trim()))) return undefined;
  throw new Fault(
    'This command was not run: apply_patch is not a program. Send the patch to the apply_patch tool, and run other commands in a call of their own.',
  );
}
