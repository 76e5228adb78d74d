/** The word at the caret that asks for completion. `from` is the place of its `@` or `/`. */
export interface Trigger {
  kind: 'file' | 'command';
  query: string;
  from: number;
  to: number;
}

const MAX_QUERY = 200;

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const start = Math.max(0, caret - MAX_QUERY);
  const word = /\S*$/.exec(text.slice(start, caret))?.[0] ?? '';
  const from = caret - word.length;
  const to = caret + (/^\S*/.exec(text.slice(caret, caret + MAX_QUERY))?.[0].length ?? 0);
  if (word.startsWith('@')) return { kind: 'file', query: word.slice(1), from, to };
  return from === 0 && /^\/[^/]*$/.test(word) ? { kind: 'command', query: word.slice(1), from, to } : undefined;
}

/** Puts `choice` in place of the trigger's word, with the caret after one following space. */
export function complete(text: string, { kind, from, to }: Trigger, choice: string): { text: string; caret: number } {
  const word = kind === 'command' ? `/${choice}` : /\s/.test(choice) ? `@"${choice}"` : `@${choice}`;
  const head = `${text.slice(0, from)}${word} `;
  return { text: head + text.slice(to).replace(/^ /, ''), caret: head.length };
}

/** Reads `/name arguments`. */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  const [, name, args = ''] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
  return name ? { name, args } : undefined;
}
