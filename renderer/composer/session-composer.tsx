import { type ReactNode, useEffect } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { Fault } from '#shared/errors.ts';
import { isActive, type Status } from '#shared/status.ts';
import { AgentOptions, useAgentCommands } from '../external/agent-options.tsx';
import { contributions } from '../feature.ts';
import { ModelPicker } from '../settings/model-picker.tsx';
import { act } from '../state/act.ts';
import { pathOf } from '../state/session-index.ts';
import { getSession, useSessions, useSessionValue } from '../state/sessions.ts';
import styles from './composer.module.css';
import { Composer } from './composer.tsx';
import { focusComposer, type Send } from './drafts.ts';
import { EffortPicker } from './effort-picker.tsx';
import { useIsExternal } from './external.ts';
import { sessionHistory } from './history.ts';
import { ModePicker } from './mode-picker.tsx';
import { submit } from './submit.ts';

function placeholderFor(status: Status): string {
  if (status.kind === 'needs-you') return 'A message waits until you have answered above…';
  return isActive(status) ? 'Steer this agent while it works…' : 'Message this agent…';
}

function Unavailable({ why }: { why: string }): ReactNode {
  return (
    <div className={styles.dock}>
      <div className={styles.box} data-disabled>
        <textarea disabled aria-label="Message" className={styles.field} placeholder={why} />
      </div>
    </div>
  );
}

export function SessionComposer({ sessionId }: { sessionId: string }): ReactNode {
  const session = useSessionValue(sessionId, ({ project, agent, cwd, model, effort, status, elsewhere, external }) => ({
    project,
    agent,
    nested: external?.nested,
    cwd,
    model,
    effort,
    elsewhere,
    placeholder: placeholderFor(status),
  }));
  const external = useIsExternal(sessionId);
  const choices = useSessionValue(sessionId, ({ external }) => external?.choices);
  const ownCommands = useAgentCommands(
    session && external ? { project: session.project, agent: session.agent } : undefined,
  );
  const modes = useSessions(useShallow((index) => pathOf(index, sessionId).map(({ mode }) => mode)));
  useEffect(() => {
    // The focus is taken only if it is nowhere, as when the link that led here has gone.
    if (document.activeElement === document.body) focusComposer(sessionId);
  }, [sessionId]);
  if (!session) return null;
  if (session.elsewhere)
    return <Unavailable why="You can write here once the other Coppice process has let go of this session." />;
  if (session.nested)
    return <Unavailable why={`Only ${session.agent} can speak to its own subagent. Write to its parent instead.`} />;

  const { project, agent, cwd, model, effort, placeholder } = session;
  const send: Send = async (text, images) => {
    const current = getSession(sessionId);
    if (!current) throw new Fault('This session has been deleted.');
    await submit(current, text, images);
  };
  return (
    <div className={styles.dock}>
      <Composer
        draftKey={sessionId}
        project={project}
        folder={cwd}
        placeholder={placeholder}
        commands={[...contributions('slashCommands'), ...ownCommands]}
        history={sessionHistory(sessionId)}
        send={send}
      >
        {external ? (
          <AgentOptions
            project={project}
            agent={agent}
            choices={choices ?? {}}
            onChange={(chosen) => act('external.choose', { sessionId, choices: chosen })}
          />
        ) : (
          <>
            <ModelPicker
              project={project}
              value={model}
              onChange={(chosen) => act('sessions.update', { sessionId, model: chosen ?? null })}
            />
            <EffortPicker
              value={effort}
              onChange={(chosen) => act('sessions.update', { sessionId, effort: chosen ?? null })}
            />
          </>
        )}
        <ModePicker
          project={project}
          choices={modes}
          onChange={(mode) => act('sessions.update', { sessionId, mode })}
        />
      </Composer>
    </div>
  );
}
