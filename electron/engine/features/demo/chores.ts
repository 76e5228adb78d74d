// The story's queue: three small tasks, of which the last waits for the other two.
import { resultOf } from './history.ts';
import type { Role, ScriptedCall } from './moves.ts';

const CHORES = [
  { id: 'discounts', title: 'Document discounts', text: '# Discounts\n\nA discount is rounded to whole cents.\n' },
  { id: 'shipping', title: 'Document shipping', text: '# Shipping\n\nShipping costs 4.90, and is free from 50.00.\n' },
  { id: 'index', title: 'Index the documents', after: ['discounts', 'shipping'] },
];

const promptFor = (id: string): string => `Write docs/${id}.md.`;

export const QUEUE_CHORES: ScriptedCall = [
  'queue_tasks',
  { tasks: CHORES.map(({ id, title, after }) => ({ id, description: title, prompt: promptFor(id), after })) },
];

export const choreRoles: Role[] = CHORES.map(({ id, title, text }) => ({
  agent: 'general',
  title,
  prompt: promptFor(id),
  play: (history) => {
    const [found, written] = [resultOf(history, 'list_files'), resultOf(history, 'write_file')];
    if (written !== undefined) return { text: written };
    if (!text && found === undefined) return { text: '', calls: [['list_files', { path: 'docs' }]] };
    const links = (found?.match(/\w+\.md/g) ?? []).map((name) => `- [${name}](${name})\n`);
    return {
      text: '',
      calls: [['write_file', { path: `docs/${id}.md`, content: text ?? `# Documents\n\n${links.join('')}` }]],
    };
  },
}));
