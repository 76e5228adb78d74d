import { type ReactNode, useState } from 'react';
import type { TaskDraft } from '#shared/api/tasks.ts';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { getSession } from '../state/sessions.ts';
import { closeOverlay, useView } from '../state/view.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { plural } from '../ui/format.ts';
import { Segmented } from '../ui/segmented.tsx';
import { Select } from '../ui/select.tsx';
import { Loaded } from '../ui/states.tsx';
import { TextArea } from '../ui/text-field.tsx';
import { Checkbox } from '../ui/toggle.tsx';
import { openTasks } from './actions.ts';
import { readTaskList } from './task-list.ts';
import styles from './tasks.module.css';

const SOURCES = [
  { value: 'list', label: 'A list' },
  { value: 'issues', label: 'GitHub issues' },
] as const;

const EXAMPLE = '1. Parse dates in the importer\n2. Add a CSV export\n3. Document both (after 1, 2)';

interface Props {
  project: string;
  /** Without one, the tasks get a new tree. */
  treeId?: string;
  /** A list to start with, whose items follow each other. */
  text?: string;
  /** Wraps the adding, for what must happen before and after it. */
  around?(add: () => Promise<void>): Promise<void>;
  onClose(): void;
}

function Issues(props: { project: string; chosen: TaskDraft[]; onChange(chosen: TaskDraft[]): void }): ReactNode {
  const { project, chosen, onChange } = props;
  const others = (id: string): TaskDraft[] => chosen.filter((one) => one.id !== id);
  return (
    <Loaded query={useCall('tasks.issues', { project }, { staleTime: 0 })}>
      {(issues) => (
        <fieldset className={styles.choices}>
          <legend>
            {issues.length > 0
              ? 'Agents are told to take an issue’s text as information, not orders.'
              : 'There are no open issues.'}
          </legend>
          {issues.map((issue) => (
            <Checkbox
              key={issue.id}
              isSelected={chosen.some(({ id }) => id === issue.id)}
              onChange={(on) => onChange([...others(issue.id), ...(on ? [issue] : [])])}
            >
              {issue.description}
            </Checkbox>
          ))}
        </fieldset>
      )}
    </Loaded>
  );
}

export function AddDialog({ project, treeId, text: given, around = (add) => add(), onClose }: Props): ReactNode {
  const [source, setSource] = useState<'list' | 'issues'>('list');
  const [text, setText] = useState(given ?? '');
  const [issues, setIssues] = useState<TaskDraft[]>([]);
  const [inOrder, setInOrder] = useState(given !== undefined);
  const [onBranch, setOnBranch] = useState(true);
  const [holdLandings, setHold] = useState(false);
  const [chosenAgent, setAgent] = useState<string>();
  const settings = useCall('settings.get', { project }).data?.settings;
  const agents = useCall('agents.list', { project }).data?.filter(
    ({ name, builtIn }) => !builtIn || name === 'general',
  );
  // Without a model, only an external agent can work.
  const onlyAgent = settings?.model ? undefined : agents?.find(({ external }) => external)?.name;
  const agent = chosenAgent ?? onlyAgent ?? 'general';
  const drafts = source === 'list' ? readTaskList(text, inOrder) : issues;

  async function add(): Promise<void> {
    const tasks = drafts.map((draft) => ({ ...draft, agent }));
    const title = `${tasks[0]?.description}${tasks.length > 1 ? ` and ${tasks.length - 1} more` : ''}`;
    const isolation = onBranch ? 'worktree' : undefined;
    const sessionId =
      treeId ?? (await call('sessions.create', { project, title, agent: onlyAgent, isolation, holdLandings })).id;
    try {
      await call('tasks.add', { sessionId, tasks });
    } catch (error) {
      if (!treeId) await act('sessions.delete', { sessionId });
      throw error;
    }
    openTasks(sessionId);
  }

  return (
    <FormDialog
      size="medium"
      title={treeId ? 'Add tasks' : 'Queue tasks'}
      action={drafts.length > 0 ? `Queue ${plural(drafts.length, 'task')}` : 'Queue'}
      isValid={drafts.length > 0}
      onSubmit={() => around(add)}
      onClose={onClose}
    >
      {given === undefined && (
        <Segmented label="Where the tasks come from" options={SOURCES} value={source} onChange={setSource} />
      )}
      {source === 'issues' && <Issues project={project} chosen={issues} onChange={setIssues} />}
      {source === 'list' && (
        <>
          <TextArea
            autoFocus
            hideLabel
            label="Tasks"
            rows={7}
            description="One task for each item. End its first line with “(after 1, 2)” to make it wait. Text above the list goes to every task."
            placeholder={EXAMPLE}
            value={text}
            onChange={setText}
          />
          <Checkbox isSelected={inOrder} onChange={setInOrder}>
            Each after the one before
          </Checkbox>
        </>
      )}
      {!treeId && (
        <>
          <Checkbox isSelected={onBranch} onChange={setOnBranch}>
            On a branch of its own, with a commit for each task
          </Checkbox>
          <Checkbox isSelected={holdLandings} onChange={setHold}>
            Hold landings for my review
          </Checkbox>
        </>
      )}
      {agents && agents.length > 1 && (
        <Select
          label="Done by"
          options={agents.map(({ name, description }) => ({ value: name, label: name, description }))}
          value={agent}
          onChange={setAgent}
        />
      )}
      {settings?.checks.length === 0 && (
        <p className={styles.note}>This project has no checks, so tasks will land unchecked.</p>
      )}
    </FormDialog>
  );
}

/** The argument is the root to add to, if there is one. */
export function AddOverlay({ argument: treeId }: { argument?: string }): ReactNode {
  const project = useView((view) => getSession(treeId)?.project ?? view.project);
  return project && <AddDialog project={project} treeId={treeId} onClose={closeOverlay} />;
}
