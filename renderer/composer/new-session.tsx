import { Bot } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import type { Input } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import type { Image } from '#shared/messages.ts';
import { AgentOptions, useAgentCommands } from '../external/agent-options.tsx';
import { rememberAgent, rememberChoices, useRemembered } from '../external/remembered.ts';
import { contributions } from '../feature.ts';
import { ModelPicker } from '../settings/model-picker.tsx';
import { act } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { openSession, useView } from '../state/view.ts';
import { baseName } from '../ui/format.ts';
import { Select } from '../ui/select.tsx';
import { Slots } from '../ui/slots.tsx';
import { Checkbox } from '../ui/toggle.tsx';
import styles from './composer.module.css';
import { Composer } from './composer.tsx';
import { changeDraft, focusComposer, getDraft, insertIntoComposer } from './drafts.ts';
import { EffortPicker } from './effort-picker.tsx';
import { projectHistory } from './history.ts';
import { ModePicker } from './mode-picker.tsx';
import { commandIn, submit } from './submit.ts';

type Choices = Omit<Input<'sessions.create'>, 'project'>;

/** By project, for as long as the window is open. */
const useChoices = create<Record<string, Choices | undefined>>(() => ({}));

const OWN_AGENT = { value: '', label: 'Coppice', description: 'The built-in agent, on the model you choose' };

function draftKeyOf(project: string): string {
  return `new:${project}`;
}

async function begin(project: string, choices: Choices, text: string, images: Image[]): Promise<void> {
  const command = commandIn(text);
  if (command && !command.startsSession) throw new Fault(`/${command.name} works only in a session that has begun.`);
  const session = await call('sessions.create', { project, ...choices });
  try {
    await call('titles.generate', { sessionId: session.id });
    const own = session.external && useRemembered.getState().choices[session.agent];
    if (own) await call('external.choose', { sessionId: session.id, choices: own });
    await submit(session, text, images);
  } catch (error) {
    await act('sessions.delete', { sessionId: session.id });
    throw error;
  }
  const view = useView.getState();
  if (view.sessionId !== undefined || view.project !== project) return;
  // Whatever was typed while the session was being made belongs to it.
  insertIntoComposer(session.id, getDraft(draftKeyOf(project)).text);
  changeDraft(draftKeyOf(project), { text: '' });
  openSession(session.id);
}

export function NewSession({ project }: { project: string }): ReactNode {
  const chosen = useChoices((all) => all[project]);
  const choose = (change: Choices): void => useChoices.setState({ [project]: { ...chosen, ...change } });
  const settings = useCall('settings.get', { project }).data?.settings;
  const agents = useCall('agents.list', { project }, { staleTime: 0 }).data?.filter(({ builtIn }) => !builtIn) ?? [];
  const remembered = useRemembered();
  const wanted = remembered.agents[project];
  // Without a model, only an external agent can work.
  const fallback = settings && !settings.model && wanted !== '' ? agents.find((one) => one.external) : undefined;
  const agent = agents.find(({ name }) => name === wanted) ?? fallback;
  const external = agent?.external ? { project, agent: agent.name } : undefined;
  const ownCommands = useAgentCommands(external);
  const choices: Choices = { ...chosen, agent: agent?.name, ...(external && { model: undefined, effort: undefined }) };
  const draftKey = draftKeyOf(project);
  useEffect(() => focusComposer(draftKey), [draftKey]);
  return (
    <div className={styles.start}>
      <div className={styles.dock}>
        <h2 className="truncate" title={project}>
          What should be done in {baseName(project)}?
        </h2>
        <Composer
          key={draftKey}
          draftKey={draftKey}
          project={project}
          folder={project}
          placeholder={
            choices.agent
              ? `Describe the job for ${choices.agent}.`
              : 'Describe the job. The lead agent hands out what can run in parallel.'
          }
          commands={[...contributions('slashCommands').filter(({ startsSession }) => startsSession), ...ownCommands]}
          history={projectHistory(project)}
          send={(text, images) => begin(project, choices, text, images)}
        >
          {agents.length > 0 && (
            <Select
              hideLabel
              label="Agent"
              variant="ghost"
              size="small"
              icon={Bot}
              options={[
                OWN_AGENT,
                ...agents.map(({ name, description }) => ({ value: name, label: name, description })),
              ]}
              value={choices.agent ?? OWN_AGENT.value}
              onChange={(name) => rememberAgent(project, name)}
            />
          )}
          {external ? (
            <AgentOptions
              {...external}
              choices={remembered.choices[external.agent] ?? {}}
              onChange={(own) => rememberChoices(external.agent, own)}
            />
          ) : (
            <>
              <ModelPicker project={project} value={choices.model} onChange={(model) => choose({ model })} />
              <EffortPicker value={choices.effort} onChange={(effort) => choose({ effort })} />
            </>
          )}
          <ModePicker project={project} choices={[choices.mode]} onChange={(mode) => choose({ mode })} />
        </Composer>
        <div className={styles.under}>
          <Checkbox
            isSelected={choices.isolation === 'worktree'}
            onChange={(own) => choose({ isolation: own ? 'worktree' : undefined })}
          >
            In its own worktree
          </Checkbox>
          <Slots of={contributions('newSessionControls')} props={{ project, options: choices, onChange: choose }} />
          <span>@ mentions a file, / lists commands</span>
        </div>
      </div>
    </div>
  );
}
