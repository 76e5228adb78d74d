// Whether a command may run at all, whichever files it names.
import { isDeepStrictEqual } from 'node:util';
import type { Rule } from '#shared/rules.ts';
import { absolutePath, isWithin, realPath } from '../../base/paths.ts';
import type { SimpleCommand } from './command-paths.ts';
import { discardsWork } from './discarding-git.ts';
import {
  namesItsJob,
  onlyReads,
  programName,
  riskyFlags,
  staysTheSameJob,
  takesFurtherTargets,
  usualPrefix,
} from './programs.ts';
import { commandFor, matchedLength, ruleWords } from './rule-forms.ts';
import { inWorktree, rulesFor, type Situation } from './rule-matching.ts';
import { ALLOW, ask, onlyPlanning, type Ruling } from './ruling.ts';

/** A prefix vouches for no risky flag that it does not name, for no further victim, and for no interpreter's script. */
function covers(prefix: string[], words: string[]): boolean {
  if (words.length > 1 && isDeepStrictEqual(prefix, words)) return true;
  if (riskyFlags(words).some((flag) => !prefix.includes(flag))) return false;
  if (takesFurtherTargets(prefix) && !prefix.join('').includes('*')) return false;
  return namesItsJob([words[0] ?? '', ...prefix.slice(1)]);
}

function prefixOf({ command = '' }: Rule): string[] {
  return ruleWords(command).map(({ text }) => text);
}

/** The rules that allow the command. One with a `path` must cover every argument that is not a flag. */
function allowing(situation: Situation, { words, cwds }: SimpleCommand): Rule[] {
  const commands = [words];
  const covering = (path: string, cwd: string): Rule[] => {
    const paths = [realPath(absolutePath(path, cwd, situation.home))];
    const use = onlyReads(words) ? 'read' : 'write';
    return rulesFor('allow', situation, { commands, file: { paths, use } });
  };
  const coversArguments = (rule: Rule): boolean =>
    words
      .slice(matchedLength(rule, words))
      .every((word) => /^-[\w-]*$/.test(word) || cwds.every((cwd) => covering(word, cwd).includes(rule)));
  const last = words.findLast((word) => !word.startsWith('-')) ?? '';
  const withPath = last.length > 1024 ? [] : covering(last, cwds[0] ?? situation.root);
  return [
    ...rulesFor('allow', situation, { commands }),
    ...withPath.filter((rule) => rule.command && rule.path && coversArguments(rule)),
  ];
}

/** `git checkout` also switches branches, so allowing it says nothing of discarding. */
function meansToDiscard(prefix: string[], cwds: string[]): boolean {
  return prefix.join(' ') !== 'git checkout' && discardsWork(prefix, cwds);
}

/** `checks` are the words of the project's checks. */
export function judgeProgram(situation: Situation, command: SimpleCommand, checks: string[][]): Ruling {
  const { mode, confined, root, tool } = situation;
  const { words, readings, cwds } = command;
  const program = programName(words[0]);
  const [flag] = riskyFlags(words);
  if (mode !== 'ask' && !flag && onlyReads(words)) return ALLOW;
  if (mode === 'plan') {
    const what = flag ? [program, flag] : usualPrefix(words);
    return onlyPlanning(`\`${what.join(' ').slice(0, 60)}\` is not plainly read-only, so it cannot run`);
  }

  const prefixes = allowing(situation, command)
    .map(prefixOf)
    .filter((prefix) => covers(prefix, words));
  const discards = readings.some((reading) => discardsWork(reading, cwds));
  const isolated = inWorktree(situation) && (confined || cwds.every((cwd) => isWithin(root, cwd)));
  if (discards && !isolated && !prefixes.some((prefix) => meansToDiscard(prefix, cwds)))
    return ask('It can discard uncommitted work in your checkout.');
  const isCheck = (check: string[]): boolean =>
    isDeepStrictEqual(check, staysTheSameJob(check) ? words.slice(0, check.length) : words) && covers(check, words);
  if (confined || prefixes.length > 0 || checks.some(isCheck)) return ALLOW;

  if (flag) return ask(`${program} ${flag} can reach beyond what the command shows.`);
  const prefix = usualPrefix(words);
  const written = commandFor(prefix);
  const reason = onlyReads(words)
    ? 'Commands need approval in this mode.'
    : `No rule allows ${prefix.join(' ').slice(0, 60)}.`;
  if (!written || !covers(prefix, words)) return ask(reason);
  // What is harmless in a worktree must not pass to the sessions that work among the person's own edits.
  return inWorktree(situation) && (discards || discardsWork(prefix, cwds) || takesFurtherTargets(prefix))
    ? ask(reason, { label: `${written} in worktrees`, rule: { tool, command: written, worktrees: true } })
    : ask(reason, { label: written, rule: { tool, command: written } });
}
