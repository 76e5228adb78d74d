// The ways in which people write rules, here and for other agents.
import type { Rule } from '#shared/rules.ts';
import { fitsWildcard, matchesWildcard } from '../../base/globs.ts';
import { toolsFor } from '../../config/tool-names.ts';

export const EDIT_TOOLS = ['write_file', 'edit_file', 'apply_patch'];

/** Whether a rule's `tool` stands for this tool of ours. `Write` and `Edit` stand for every tool that edits. */
export function namesTool(written: string, tool: string): boolean {
  const [own = written] = toolsFor(written) ?? [];
  const edits = own !== written && EDIT_TOOLS.includes(own) && EDIT_TOOLS.includes(tool);
  return edits || matchesWildcard(written, tool) || matchesWildcard(own, tool);
}

function fieldsOf(tool: string, inner: string): Partial<Rule> | undefined {
  if (inner === '' || inner === '*') return {};
  if (namesTool(tool, 'shell')) return { command: inner };
  if (namesTool(tool, 'web_fetch')) return { host: inner.replace(/^domain:/, '') };
  if (namesTool(tool, 'subagent')) return { agent: inner };
  const takesPath = [...EDIT_TOOLS, 'read_file', 'search_code', 'list_files'].some((own) => namesTool(tool, own));
  // In this form one slash is the project's root, and two are the disk's.
  return takesPath ? { path: inner.replace(/^\/\/?/, (start) => (start === '/' ? './' : '/')) } : undefined;
}

const known = new WeakMap<Rule, Rule>();

/** The rule in our own fields, if its `tool` is written like `Bash(git diff:*)`. */
export function spelledOut(rule: Rule): Rule {
  const [, tool, inner = ''] = /^(\w+)\((.*)\)$/s.exec(rule.tool ?? '') ?? [];
  const fields = tool && fieldsOf(tool, inner.trim());
  if (!fields) return rule;
  const spelled = known.get(rule) ?? { ...fields, ...rule, tool };
  known.set(rule, spelled);
  return spelled;
}

export interface RuleWord {
  text: string;
  /** It stands for itself, stars and all. */
  quoted: boolean;
}

/** The words of a rule's `command`. Quotes group words, and a last `*` adds nothing to a prefix. */
export function ruleWords(command: string): RuleWord[] {
  const words = [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => ({
    text: double ?? single ?? word,
    quoted: (double ?? single) !== undefined,
  }));
  const last = words.at(-1);
  return last && !last.quoted && /^:?\*$/.test(last.text) ? words.slice(0, -1) : words;
}

/** The `command` of a rule for these very words, if they can be written as one. */
export function commandFor(words: string[]): string | undefined {
  const quoted = (word: string): string => (word.includes('"') ? `'${word}'` : `"${word}"`);
  const command = words.map((word) => (/^[^\s"'*;&|<>]+$/.test(word) ? word : quoted(word))).join(' ');
  const read = ruleWords(command);
  return read.length === words.length && read.every(({ text }, at) => text === words[at]) ? command : undefined;
}

function fits({ text, quoted }: RuleWord, word: string | undefined): boolean {
  if (quoted || word === undefined) return text === word;
  // `touch:*` is Claude Code's way to write a prefix, and `test:*` is also a family of npm scripts.
  return fitsWildcard(text, word) || (text.endsWith(':*') && fitsWildcard(text.slice(0, -2), word));
}

/** How many of the words the rule's command takes up, if they start with it. A `*` alone is any run of words. */
export function matchedLength({ command = '', exact }: Rule, words: string[]): number | undefined {
  let reached = [0];
  for (const part of ruleWords(command)) {
    const [first] = reached;
    if (first === undefined) break;
    reached =
      part.text === '*' && !part.quoted
        ? Array.from({ length: words.length + 1 - first }, (_, more) => first + more)
        : reached.filter((at) => fits(part, words[at])).map((at) => at + 1);
  }
  return exact && !/[ :]\*$/.test(command) ? reached.find((at) => at === words.length) : reached[0];
}
