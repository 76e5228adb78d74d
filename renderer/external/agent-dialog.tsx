// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the hints show how to name a variable.
import { type FormEvent, type ReactNode, useId, useState } from 'react';
import { messageOf } from '#shared/errors.ts';
import { useScope } from '../settings/scope.tsx';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { type AgentDraft, readAgent } from './agent-draft.ts';
import styles from './external.module.css';
import { Greeting, useGreeting } from './greeting.tsx';
import { launchOf, type Preset } from './presets.ts';
import { useInstalled } from './use-installed.ts';

/** Without a preset, the agent exists already. */
export interface Editing {
  draft: AgentDraft;
  preset?: Preset;
}

const BUILT_IN = ['lead', 'explorer', 'planner', 'general'];

/** In a small window, the end of the form is out of sight. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

export function AgentDialog({ editing, onClose }: { editing: Editing; onClose(): void }): ReactNode {
  const { preset } = editing;
  const formerName = preset ? undefined : editing.draft.name;
  const { project, view } = useScope();
  const formId = useId();
  const [draft, setDraft] = useState(editing.draft);
  const [tried, setTried] = useState(false);
  const [failure, setFailure] = useState<string>();
  const agents = useCall('agents.list', project === undefined ? undefined : { project }).data ?? [];
  const names = [...BUILT_IN, ...Object.keys(view.settings.externalAgents), ...agents.map(({ name }) => name)];
  const taken = names.filter((name) => name !== formerName);
  const { name, settings, mistakes } = readAgent(draft, { taken, remote: preset?.remote });
  const greeting = useGreeting(settings);
  const { outcome, test } = greeting;
  const installed = useInstalled();
  const needs = preset && draft.command === editing.draft.command && launchOf(preset, installed).needs;

  const bind = (field: keyof AgentDraft): { value: string; error?: string; onChange(value: string): void } => ({
    value: draft[field],
    error: tried ? mistakes[field] : undefined,
    onChange: (value) => {
      setDraft({ ...draft, [field]: value });
      setFailure(undefined);
    },
  });

  async function save(event: FormEvent): Promise<void> {
    event.preventDefault();
    setTried(true);
    if (Object.keys(mistakes).length > 0) return;
    try {
      await call('settings.set', { project, path: ['externalAgents', name], value: settings });
      if (formerName && formerName !== name)
        await call('settings.set', { project, path: ['externalAgents', formerName] });
      onClose();
    } catch (error) {
      setFailure(messageOf(error));
    }
  }

  const footer = (
    <>
      <Button
        className={styles.test}
        isPending={outcome?.kind === 'trying'}
        onPress={() => (mistakes.command || mistakes.env ? setTried(true) : test())}
      >
        Test
      </Button>
      <Button onPress={onClose}>Cancel</Button>
      <Button type="submit" form={formId} variant="primary">
        Save
      </Button>
    </>
  );
  return (
    <Dialog size="medium" title={preset ? preset.label : `Edit ${formerName}`} footer={footer} onClose={onClose}>
      {preset && <p className={styles.hint}>{needs || preset.hint}</p>}
      <form id={formId} className={styles.form} onSubmit={save}>
        <div className={styles.pair}>
          <TextField label="Name" autoFocus description="A lead starts it by this name." {...bind('name')} />
          <TextField label="Subagents at once" placeholder="No limit" inputMode="numeric" {...bind('concurrency')} />
        </div>
        <TextField label="Command" mono placeholder="some-agent --acp" {...bind('command')} />
        <TextArea label="Arguments" mono rows={1} description="One a line, without quotes." {...bind('args')} />
        <TextArea
          label="Environment"
          mono
          rows={1}
          placeholder="NAME=${MY_KEY}"
          description="One a line. It gets none of Coppice's keys; ${NAME} passes one on from your environment."
          {...bind('env')}
        />
        <TextField
          label="Remote folder"
          mono
          placeholder={preset?.remote ? '/home/me/project' : undefined}
          description="Where it works, if it runs on another machine. Leave empty for one that runs here."
          {...bind('cwd')}
        />
        {draft.cwd.trim() && (
          <TextField
            label="Group"
            placeholder="For example: builders"
            description="Work for this name goes to whichever of its Coppices has room."
            {...bind('group')}
          />
        )}
      </form>
      {(outcome || failure) && (
        <div key={failure ?? outcome?.kind} ref={reveal}>
          {failure ? <Banner tone="danger">{failure}</Banner> : <Greeting {...greeting} />}
        </div>
      )}
    </Dialog>
  );
}
