import { Cable, Pencil, Plus, Server, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { Section } from '../settings/rows.tsx';
import { Scoped, useScope } from '../settings/scope.tsx';
import { act } from '../state/act.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { AgentDialog, type Editing } from './agent-dialog.tsx';
import { draftOfAgent, draftOfPreset } from './agent-draft.ts';
import styles from './external.module.css';
import { Greeting, useGreeting } from './greeting.tsx';
import { PRESETS } from './presets.ts';
import { useInstalled } from './use-installed.ts';

export function AgentsPage({ project }: { project?: string }): ReactNode {
  return (
    <Scoped project={project}>
      <Agents />
    </Scoped>
  );
}

function Agents(): ReactNode {
  const { view } = useScope();
  const [editing, setEditing] = useState<Editing>();
  const installed = useInstalled();
  const agents = Object.entries((view.files.project ?? view.files.home).externalAgents);
  return (
    <>
      <Section title="Your agents" description="Each can take a session of its own, or work as a lead's subagent.">
        {agents.length === 0 && <p className={styles.empty}>None yet. Add one below.</p>}
        {agents.map(([name, settings]) => (
          <AgentRow
            key={name}
            {...{ name, settings }}
            onEdit={() => setEditing({ draft: draftOfAgent(name, settings) })}
          />
        ))}
      </Section>
      <Section title="Add" description="An agent uses its own sign-in and your plan with its maker.">
        <div className={styles.presets}>
          {PRESETS.map((preset) => (
            <Button
              key={preset.label}
              icon={Plus}
              onPress={() => setEditing({ draft: draftOfPreset(preset, installed), preset })}
            >
              {preset.label}
            </Button>
          ))}
        </div>
      </Section>
      <Section title="How far Coppice holds them">
        <dl className={styles.limits}>
          <dt>Cost</dt>
          <dd>Tokens are counted after each turn, and priced unless a subscription pays for them.</dd>
          <dt>Budgets</dt>
          <dd>A budget stops an agent between turns, so one turn can overrun it.</dd>
          <dt>Permissions</dt>
          <dd>
            Claude Code, Codex and Gemini CLI are made to ask, and your mode and rules answer. Each session says what
            its agent still does unasked.
          </dd>
        </dl>
      </Section>
      {editing && <AgentDialog editing={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

interface AgentRowProps {
  name: string;
  settings: ExternalAgentSettings;
  onEdit(): void;
}

function AgentRow({ name, settings, onEdit }: AgentRowProps): ReactNode {
  const { project, view } = useScope();
  const greeting = useGreeting(settings);
  const { outcome, test } = greeting;
  const { command, args, cwd, concurrency } = settings;
  const Icon = cwd ? Server : Cable;
  const line = [command, ...args].join(' ');
  const withheld = project !== undefined && view.trust !== 'trusted';

  async function remove(): Promise<void> {
    const body = 'Its sessions stay, but cannot go on until an agent has this name again.';
    if (await confirm({ title: `Remove ${name}?`, body, action: 'Remove', danger: true }))
      await act('settings.set', { project, path: ['externalAgents', name] });
  }

  return (
    <article className={styles.agent} aria-label={name}>
      <div className={styles.head}>
        <Icon size={15} />
        <div className={styles.words}>
          <div className={styles.name}>
            <strong className="truncate">{name}</strong>
            {cwd && <Badge title={cwd}>Another machine</Badge>}
            {concurrency && <Badge>{concurrency} at once</Badge>}
            {withheld && <Badge tone="accent">Needs trust</Badge>}
          </div>
          <code className="truncate" title={line}>
            {line}
          </code>
        </div>
        <Button size="small" isDisabled={withheld} isPending={outcome?.kind === 'trying'} onPress={test}>
          Test
        </Button>
        <IconButton icon={Pencil} size="small" label={`Edit ${name}`} onPress={onEdit} />
        <IconButton icon={Trash2} size="small" label={`Remove ${name}`} onPress={remove} />
      </div>
      <Greeting {...greeting} />
    </article>
  );
}
