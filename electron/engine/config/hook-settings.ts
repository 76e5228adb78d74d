import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import { HOOK_EVENTS, type Hook, type HookEvent } from '#shared/hooks.ts';
import type { Settings } from '#shared/settings.ts';
import { isWithin } from '../base/paths.ts';
import { quoteWord } from '../base/shell-words.ts';
import { readSmallFile } from './text-file.ts';
import { MAX_SETTINGS_BYTES } from './watched-file.ts';

const DEFAULT_SECONDS = 60;
const MAX_SECONDS = 600;
const PROJECT_VARIABLE = /\$\{?CLAUDE_PROJECT_DIR(?::-[^}]*)?\}?/g;
const SCRIPT = /\.claude\/hooks\/.*(?<!\.(log|jsonl?|txt))$|\.(sh|bash|py|rb|pl|[cm]?[jt]s)$/;
/** Claude Code gives these events no subject, and ignores their matchers. */
const UNMATCHED: HookEvent[] = ['UserPromptSubmit', 'Stop'];

/** Names between bars or commas match exactly. Anything else is a regular expression, and throws if it is not valid. */
export function matcherOf(matcher: string): (name: string) => boolean {
  if (matcher === '') return () => true;
  if (/^[\w ,|-]+$/.test(matcher)) return (name) => matcher.split(/ *[,|] */).includes(name);
  const pattern = new RegExp(matcher);
  return (name) => pattern.test(name);
}

function matcherProblem(matcher: string): string | undefined {
  if (/^\w+\([^|]*\)$/.test(matcher)) return `The matcher ${matcher} is a permission rule, which belongs under "if".`;
  try {
    return void matcherOf(matcher);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return `${error.message}.`;
  }
}

/** With `args`, no shell reads the words, but the project's folder is still filled in. */
function lineOf(words: string[]): string {
  const quote = (word: string): string => word.split(PROJECT_VARIABLE).map(quoteWord).join('"$CLAUDE_PROJECT_DIR"');
  return words.map(quote).join(' ');
}

/** The hooks that Coppice runs, and a sentence on each thing that it does not. */
export function readHooks(file: string, byEvent: Settings['hooks']): { hooks: Hook[]; notices: string[] } {
  const hooks: Hook[] = [];
  const notices = new Set<string>();
  for (const [name, groups] of Object.entries(byEvent)) {
    const event = HOOK_EVENTS.find((known) => known === name);
    if (!event) continue;
    for (const group of groups) {
      const matcher = UNMATCHED.includes(event) ? '' : (group.matcher ?? '').trim().replace(/^\*$/, '');
      for (const { type, command, args, timeout, if: condition, async, statusMessage, ...rest } of group.hooks) {
        const problem =
          (type !== 'command' && `Its type is ${type}, and only commands are run.`) ||
          (rest.shell === 'powershell' && 'It is for PowerShell, and hooks run in bash.') ||
          matcherProblem(matcher);
        if (problem || !command) {
          notices.add(`A ${event} hook is skipped. ${problem || 'It has no "command".'}`);
          continue;
        }
        if (rest.asyncRewake) notices.add(`"asyncRewake" is not supported: that ${event} hook is waited for.`);
        hooks.push({
          event,
          matcher,
          condition,
          command: args ? lineOf([command, ...args]) : command,
          seconds: Math.min(timeout ?? DEFAULT_SECONDS, MAX_SECONDS),
          background: async === true,
          status: statusMessage,
          file,
        });
      }
    }
  }
  const others = Object.keys(byEvent).filter(
    (name) => byEvent[name]?.length && !HOOK_EVENTS.some((known) => known === name),
  );
  if (others.length > 0) notices.add(`Hooks for these events are not supported, and never run: ${others.join(', ')}.`);
  return { hooks, notices: [...notices] };
}

/** Changes with the hook, and with the text of each of the project's scripts that it names. `cwd` is where it would run. */
export function fingerprintOf({ event, matcher, condition, command }: Hook, project: string, cwd = project): string {
  const hash = createHash('sha256').update(JSON.stringify([event, matcher, condition, command]));
  const words = command
    .replace(PROJECT_VARIABLE, '\0')
    .replace(/["']/g, '')
    .split(/[\s;&|()<>=]+/);
  for (const word of words.filter((one) => SCRIPT.test(one))) {
    const folder = word.startsWith('\0') ? project : cwd;
    const path = resolve(folder, word.replaceAll('\0', '.'));
    try {
      if (isWithin(folder, path)) hash.update('\0').update(readSmallFile(path, MAX_SETTINGS_BYTES) ?? '');
    } catch (error) {
      rethrowBug(error);
      hash.update(messageOf(error));
    }
  }
  return hash.digest('base64');
}
