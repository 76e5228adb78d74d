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
    const lines = line.slice(opened[0].length).split('\n');
    // As in bash, a document that is never closed runs to the end.
    const closing = lines.findIndex((each) => each.trimEnd() === opened.groups?.end);
    const rest = closing < 0 ? '' : lines.splice(closing).slice(1).join('').trim();
    const patch = lines.join('\n');
    // Without quotes, `\$` may be meant for the shell or for the file.
    const ambiguous = !opened.groups?.quote && /\\[$`]/.test(patch);
    return rest === after && !ambiguous ? patch : undefined;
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
