import { z } from 'zod';
import { noteNameSchema } from '#shared/api/library.ts';
import { Fault } from '#shared/errors.ts';
import { Denial, defineTool, type Tool } from '../../calls/tool.ts';
import type { ServingFeature } from '../feature.ts';
import { firstLine } from './front-matter.ts';
import { changeNote, listNotes, type NoteDeps, readNote } from './notes.ts';
import { memoryPrompt, notesPrompt } from './prompts.ts';

const VERBS = { read: 'Reading', append: 'Adding to', write: 'Writing', delete: 'Deleting' };

const NAME = 'memory';
const input = z.object({
  action: z.enum(['read', 'append', 'write', 'delete']),
  name: z.string().nullish().describe('Short, such as "testing".'),
  content: z.string().nullish(),
});

/** Made for each run. */
function memoryTool(deps: NoteDeps): Tool {
  /** Each note as the run last saw it, so that nobody overwrites what a sibling or the person has just written. */
  const seen = new Map<string, string | undefined>();
  return defineTool({
    name: NAME,
    description:
      "Read and keep this project's notes, which outlast the session. One Markdown note a topic; its first line is its summary. `read` without a name lists them. `append` adds to a note or starts it. `write` replaces a note and `delete` removes it: read it first.",
    kind: 'other',
    input,
    label: ({ action, name }) => (name ? `${VERBS[action]} the note ${name}` : 'Listing notes'),
    access: ({ action }, { run }) => {
      if (run.mode === 'plan' && action !== 'read') throw new Denial('Refused: no note is changed in the mode plan.');
      return [];
    },
    run: ({ action, name, content }, { run }) => {
      const { project } = run.session;
      const index = (): string =>
        listNotes(deps, project)
          .map((note) => `${note.name}: ${firstLine(note.text)}`)
          .join('\n') || 'There are no notes yet.';
      if (!name && action === 'read') return index();
      if (!name) throw new Fault(`${action} needs a name.`);
      const [invalid] = noteNameSchema.safeParse(name).error?.issues ?? [];
      if (invalid) throw new Fault(invalid.message);

      if (action === 'read') {
        const text = readNote(deps, project, name);
        seen.set(name, text);
        if (text === undefined) throw new Fault(`There is no note "${name}".\n${index()}`);
        return text;
      }
      if (action !== 'delete' && !content?.trim()) throw new Fault(`${action} needs content.`);
      changeNote(deps, project, name, (before) => {
        const known = before === undefined || before === seen.get(name);
        if (action === 'delete' && before === undefined) throw new Fault(`There is no note "${name}".`);
        if (action !== 'append' && !known)
          throw new Fault(`"${name}" holds text that you have not seen. Read it first.`);
        const kept = action === 'append' && before ? `${before.trimEnd()}\n\n` : '';
        const text = action === 'delete' ? undefined : `${kept}${content?.trim()}\n`;
        if (known) seen.set(name, text);
        return text;
      });
      return `${action === 'delete' ? 'Deleted' : 'Saved'} the note "${name}".`;
    },
  });
}

export function memoryFeature(deps: NoteDeps): ServingFeature<'memory'> {
  // A tree keeps the list that it began with: a new note would otherwise cost each session its provider's cache.
  const promptOfTree = new Map<string, string>();

  return {
    tools: () => [memoryTool(deps)],
    prompt: ({ treeId, project }, tools) => {
      if (!tools.some(({ name }) => name === NAME)) return notesPrompt(listNotes(deps, project));
      const prompt =
        promptOfTree.get(treeId) ??
        memoryPrompt(listNotes(deps, project).map(({ name, text }) => ({ name, description: firstLine(text) })));
      promptOfTree.set(treeId, prompt);
      return prompt;
    },
    onDelete: ({ id }) => void promptOfTree.delete(id),
    handlers: {
      'memory.list': ({ project }) => listNotes(deps, project),
      'memory.save': ({ project, name, text, basedOn }) => {
        changeNote(deps, project, name, (before) => {
          if (before === basedOn || before === undefined) return text;
          const why = basedOn === undefined ? 'already exists' : 'has changed since you opened it';
          throw new Fault(`The note "${name}" ${why}, so it was left as it is.`, 'usage');
        });
        promptOfTree.clear();
      },
    },
  };
}
