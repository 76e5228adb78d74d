import { type ReactNode, useState } from 'react';
import { isOver, type Task } from '#shared/tasks.ts';
import { ModelPicker } from '../settings/model-picker.tsx';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { getSession } from '../state/sessions.ts';
import { closeOverlay } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { Checkbox } from '../ui/toggle.tsx';
import { useTasks } from './actions.ts';
import styles from './tasks.module.css';

function Form({ task, others, prompt: stored }: { task: Task; others: Task[]; prompt: string }): ReactNode {
  const [title, setTitle] = useState(task.title);
  const [prompt, setPrompt] = useState(stored);
  const [after, setAfter] = useState(task.task.after);
  const [model, setModel] = useState(task.model);
  const [sessionId, stuck] = [task.id, task.task.state === 'stuck'];

  async function save(): Promise<void> {
    if (model !== task.model) await call('sessions.update', { sessionId, model: model ?? null });
    await call('tasks.edit', { sessionId, title, prompt, after });
    if (stuck) await call('tasks.retry', { sessionId });
  }

  return (
    <FormDialog
      size="medium"
      title="Edit task"
      action={stuck ? 'Save and retry' : 'Save'}
      isValid={Boolean(title.trim() && prompt.trim())}
      onSubmit={save}
      onClose={closeOverlay}
    >
      <TextField autoFocus label="Title" value={title} onChange={setTitle} />
      <TextArea label="Prompt" rows={4} value={prompt} onChange={setPrompt} />
      {!task.external && (
        <div className={styles.model}>
          Model
          <ModelPicker project={task.project} variant="secondary" size="medium" value={model} onChange={setModel} />
        </div>
      )}
      {!stuck && others.length > 0 && (
        <fieldset className={styles.choices}>
          <legend>Starts after</legend>
          {others.map(({ id, title }) => (
            <Checkbox
              key={id}
              isSelected={after.includes(id)}
              onChange={(on) => setAfter(on ? [...after, id] : after.filter((other) => other !== id))}
            >
              {title}
            </Checkbox>
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

export function EditOverlay({ argument: sessionId = '' }: { argument?: string }): ReactNode {
  const tasks = useTasks(getSession(sessionId)?.treeId ?? '');
  const { data: prompt, isFetchedAfterMount } = useCall('tasks.prompt', { sessionId }, { staleTime: 0 });
  const task = tasks.find(({ id }) => id === sessionId);
  if (!task || prompt === undefined || !isFetchedAfterMount) return null;
  return <Form task={task} others={tasks.filter((other) => other !== task && !isOver(other))} prompt={prompt} />;
}
