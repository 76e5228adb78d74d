// Reads tasks out of a list as people write or paste one.
import type { TaskDraft } from '#shared/api/tasks.ts';

const ITEM = /^(\s*)(?:[-*+•]|(\d+)[.)])\s+(?:\[([ xX])\]\s+)?(.*)$/;
const AFTER = /\s*\(after:? +(\d+(?:(?:, *| and |, and | )\d+)*)\)\.?\s*$/i;
const TITLE_CHARS = 70;

interface Item {
  number?: string;
  done: boolean;
  lines: string[];
}

function titleOf(line: string): string {
  const plain = line.replace(/\*\*|`/g, '').replace(/[.:]$/, '');
  return plain.length > TITLE_CHARS ? `${plain.slice(0, TITLE_CHARS).replace(/\s+\S*$/, '')}…` : plain;
}

/** Without any bullet, each line is an item. */
function itemsIn(text: string): { preamble: string; items: Item[] } {
  const lines = text.split(/\r\n?|\n/);
  const preamble: string[] = [];
  const items: Item[] = [];
  let [depth, fenced] = [Infinity, false];
  for (const line of lines) {
    const [, indent, number, tick, first = ''] = (!fenced && ITEM.exec(line)) || [];
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    if (indent !== undefined && indent.length <= depth) {
      depth = indent.length;
      items.push({ number, done: /x/i.test(tick ?? ''), lines: [first] });
    } else if (fenced || items.length === 0 || !/^#+ /.test(line)) (items.at(-1)?.lines ?? preamble).push(line);
  }
  if (items.length > 0) return { preamble: preamble.join('\n').trim(), items };
  return { preamble: '', items: lines.filter((line) => line.trim()).map((line) => ({ done: false, lines: [line] })) };
}

/** An item is known by its number where those differ, and else by its place. Ticked ones are left out. */
export function readTaskList(text: string, inOrder: boolean): TaskDraft[] {
  const { preamble, items } = itemsIn(text);
  const numbered = new Set(items.flatMap(({ number }) => number ?? [])).size === items.length;
  const named = items.map((item, at) => ({ ...item, id: (numbered && item.number) || String(at + 1) }));
  const open = named.filter(({ done, lines }) => !done && lines.join('').trim());
  const isLeftOut = (id: string): boolean => named.some((item) => item.id === id && !open.includes(item));
  return open.map(({ id, lines: [first = '', ...rest] }, at) => {
    const line = first.replace(AFTER, '').trim();
    const after = (AFTER.exec(first)?.[1]?.match(/\d+/g) ?? []).filter((other) => !isLeftOut(other));
    const previous = inOrder ? open[at - 1]?.id : undefined;
    const own = [line, ...rest].join('\n').trim();
    return {
      id,
      description: titleOf(line || own),
      prompt: preamble ? `${preamble}\n\nYour task:\n${own}` : own,
      after: [...new Set([...after, ...(previous ? [previous] : [])])],
    };
  });
}

/** A plan as such a list. */
export function listOfPlan({ summary, steps }: { summary: string; steps: string[] }): string {
  return `${summary}\n\n${steps.map((step, at) => `${at + 1}. ${step.replaceAll('\n', '\n   ')}`).join('\n')}`;
}
