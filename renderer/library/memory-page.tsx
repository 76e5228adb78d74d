import { FolderSearch, NotebookPen, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Note } from '#shared/api/library.ts';
import { messageOf } from '#shared/errors.ts';
import { Markdown } from '../code/markdown.tsx';
import { Section } from '../settings/rows.tsx';
import styles from '../settings/settings.module.css';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { baseName } from '../ui/format.ts';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import own from './library.module.css';

export function MemoryPage({ project }: { project?: string }): ReactNode {
  const query = useCall('memory.list', project ? { project } : undefined, { staleTime: 0 });
  const [editing, setEditing] = useState<{ note?: Note }>();
  if (!project) {
    return (
      <EmptyState icon={NotebookPen} title="No project is open">
        Each project has its own notes. Open a folder to see them.
      </EmptyState>
    );
  }
  const add = (
    <Button size="small" icon={Plus} onPress={() => setEditing({})}>
      Add note
    </Button>
  );
  return (
    <Loaded query={query}>
      {(notes) => (
        <Section
          title={`Notes on ${baseName(project)}`}
          description="What agents keep from one session to the next. Plain Markdown, stored outside the project."
          action={add}
        >
          {notes.length === 0 && (
            <p className={styles.empty}>No notes yet. Ask an agent to remember something, or add one.</p>
          )}
          {notes.map((note) => (
            <NoteView key={note.name} project={project} note={note} onEdit={() => setEditing({ note })} />
          ))}
          {editing && (
            <NoteDialog
              project={project}
              opened={editing.note}
              current={notes.find(({ name }) => name === editing.note?.name)}
              onClose={() => setEditing(undefined)}
            />
          )}
        </Section>
      )}
    </Loaded>
  );
}

function NoteView({ project, note, onEdit }: { project: string; note: Note; onEdit(): void }): ReactNode {
  const { name, path, text, problem } = note;

  async function remove(): Promise<void> {
    const question = {
      title: `Delete the note ${name}?`,
      body: 'This cannot be undone.',
      action: 'Delete',
      danger: true,
    };
    if (await confirm(question)) await act('memory.save', { project, name, basedOn: text });
  }

  return (
    <article aria-label={name} className={own.note}>
      <div className={own.name}>
        <strong>{name}</strong>
        <div className={own.buttons}>
          <IconButton
            icon={FolderSearch}
            size="small"
            label={`Show the file of ${name}`}
            onPress={() => act('desktop.reveal', { path })}
          />
          {!problem && <IconButton icon={Pencil} size="small" label={`Edit ${name}`} onPress={onEdit} />}
          {!problem && <IconButton icon={Trash2} size="small" label={`Delete ${name}`} onPress={remove} />}
        </div>
      </div>
      {problem ? <p className={styles.problem}>{problem}</p> : <Markdown text={text} className={own.text} />}
    </article>
  );
}

interface NoteDialogProps {
  project: string;
  /** The note as it was when the dialog opened, and as it is now. */
  opened?: Note;
  current?: Note;
  onClose(): void;
}

function NoteDialog({ project, opened, current, onClose }: NoteDialogProps): ReactNode {
  const [name, setName] = useState(opened?.name ?? '');
  const [text, setText] = useState(opened?.text ?? '');
  const [error, setError] = useState<string>();
  const overtaken = current !== undefined && current.text !== opened?.text;

  async function save(): Promise<void> {
    try {
      await call('memory.save', { project, name: name.trim(), text, basedOn: current?.text });
      onClose();
    } catch (failure) {
      setError(messageOf(failure));
    }
  }

  async function leave(): Promise<void> {
    const question = {
      title: 'Discard your changes?',
      body: 'They have not been saved.',
      action: 'Discard',
      danger: true,
    };
    if (text === (opened?.text ?? '') || (await confirm(question))) onClose();
  }

  const footer = (
    <>
      <p role="alert" className={styles.refusal}>
        {error}
      </p>
      <Button onPress={leave}>Cancel</Button>
      <Button variant={overtaken ? 'danger' : 'primary'} isDisabled={!name.trim() || !text.trim()} onPress={save}>
        {overtaken ? 'Replace with mine' : 'Save'}
      </Button>
    </>
  );
  return (
    <Dialog title={opened ? `Edit ${opened.name}` : 'Add note'} size="medium" footer={footer} onClose={leave}>
      {!opened && <TextField autoFocus label="Name" placeholder="testing" value={name} onChange={setName} />}
      <TextArea
        mono
        rows={10}
        autoFocus={Boolean(opened)}
        label="Note"
        description="Agents see the first line, and read the rest when it matters."
        value={text}
        onChange={setText}
      />
      {overtaken && (
        <Banner>
          This note changed while you were editing. It now reads:
          <pre className={styles.mistakes}>{current.text}</pre>
        </Banner>
      )}
    </Dialog>
  );
}
