import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MAX_ENTRANTS } from '#shared/external.ts';
import type { PermissionMode, Settings } from '#shared/settings.ts';
import { changeDraft, useDraft } from '../composer/drafts.ts';
import { ModePicker } from '../composer/mode-picker.tsx';
import { ModelPicker } from '../settings/model-picker.tsx';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { closeOverlay, openOverlay, openSession, useOverlay, useView } from '../state/view.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Select } from '../ui/select.tsx';
import { TextArea } from '../ui/text-field.tsx';
import { COMPARE } from './comparison.tsx';
import styles from './contest.module.css';

export const START = 'contest.start';

interface Entrant {
  key: string;
  agent?: string;
  model?: string;
}

const OWN_AGENT = { value: '', label: 'Coppice' };

export function StartOverlay(): ReactNode {
  const project = useOverlay(START)?.argument;
  const settings = useCall('settings.get', project === undefined ? undefined : { project }).data?.settings;
  return project !== undefined && settings && <StartDialog project={project} settings={settings} />;
}

function StartDialog({ project, settings }: { project: string; settings: Settings }): ReactNode {
  // The new-session composer's own draft, so that nothing typed in either is lost.
  const draftKey = `new:${project}`;
  const { text, images } = useDraft(draftKey, ({ text, images }) => ({ text, images: images.length }));
  // An agent on another machine cannot have a worktree here.
  const agents = Object.entries(settings.externalAgents).flatMap(([name, { cwd }]) => (cwd ? [] : name));
  const candidates = [...(settings.model ? [undefined] : []), ...agents];
  const suggest = (at: number): Entrant => ({ key: crypto.randomUUID(), agent: candidates[at % candidates.length] });
  const [entrants, setEntrants] = useState(() => [suggest(0), suggest(1)]);
  const [mode, setMode] = useState<PermissionMode>();
  const change = (key: string, changes: Partial<Entrant>): void =>
    setEntrants(entrants.map((entrant) => (entrant.key === key ? { ...entrant, ...changes } : entrant)));

  async function start(): Promise<void> {
    const chosen = entrants.map(({ agent, model }) => (agent ? { agent } : { model }));
    const { contest, sessionIds } = await call('contests.start', { project, text, mode, entrants: chosen });
    changeDraft(draftKey, { text: '' });
    if (sessionIds[0]) openSession(sessionIds[0]);
    openOverlay(COMPARE, contest);
  }

  return (
    <FormDialog
      size="medium"
      title="Best of N"
      action={`Start ${entrants.length} sessions`}
      isValid={/\S/.test(text)}
      onSubmit={start}
      onClose={() => useView.getState().overlay?.id === START && closeOverlay()}
    >
      <p className={styles.note}>
        Each entrant gets the same prompt, a worktree and a budget of its own. You compare their work and land one.
      </p>
      <TextArea
        label="Prompt"
        autoFocus
        description={images > 0 ? 'The attached images are not sent.' : undefined}
        value={text}
        onChange={(typed) => changeDraft(draftKey, { text: typed })}
      />
      <ol className={styles.entrants} aria-label="Entrants">
        {entrants.map(({ key, agent, model }, at) => (
          <li key={key}>
            <span className="figures">{at + 1}</span>
            {agents.length > 0 && (
              <Select
                hideLabel
                label={`Agent ${at + 1}`}
                className={styles.agent}
                options={[OWN_AGENT, ...agents.map((name) => ({ value: name, label: name }))]}
                value={agent ?? OWN_AGENT.value}
                onChange={(name) => change(key, { agent: name || undefined })}
              />
            )}
            <div className={styles.model}>
              {agent ? (
                <span className={styles.note}>Its own model. Coppice cannot cap its cost.</span>
              ) : (
                <ModelPicker
                  project={project}
                  label={`Model ${at + 1}`}
                  variant="secondary"
                  size="medium"
                  value={model}
                  onChange={(id) => change(key, { model: id })}
                />
              )}
            </div>
            <IconButton
              icon={X}
              label={`Remove entrant ${at + 1}`}
              isDisabled={entrants.length <= 2}
              onPress={() => setEntrants(entrants.filter((entrant) => entrant.key !== key))}
            />
          </li>
        ))}
      </ol>
      <div className={styles.more}>
        <Button
          icon={Plus}
          variant="ghost"
          size="small"
          isDisabled={entrants.length >= MAX_ENTRANTS}
          onPress={() => setEntrants([...entrants, suggest(entrants.length)])}
        >
          Add an entrant
        </Button>
        <ModePicker project={project} choices={[mode]} onChange={setMode} />
      </div>
    </FormDialog>
  );
}
