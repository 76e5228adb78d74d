import { FolderSearch, Info, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { LibraryEntry, LibraryKind } from '#shared/api/library.ts';
import { Section } from '../settings/rows.tsx';
import styles from '../settings/settings.module.css';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Loaded } from '../ui/states.tsx';
import own from './library.module.css';
import { NewAgentDialog } from './new-agent-dialog.tsx';

const RESCAN_MS = 3000;

const WORDS: Record<LibraryKind, { title: string; description: string; empty: string }> = {
  agents: {
    title: 'Agent files',
    description: 'From .coppice/agents, .claude/agents and .opencode/agents, in the project and your home folder.',
    empty: 'None yet. Create one from a template, or add a file such as .coppice/agents/reviewer.md.',
  },
  instructions: {
    title: 'Instructions',
    description: 'Every agent reads these. A subfolder’s own file is added when an agent first works there.',
    empty: 'None yet. Add AGENTS.md or CLAUDE.md to the project.',
  },
  skills: {
    title: 'Skills',
    description: 'Agents see each description, and load the rest when a task calls for it.',
    empty: 'None yet. Add a file such as .coppice/skills/release/SKILL.md.',
  },
  commands: {
    title: 'Slash commands',
    description: 'Type / in the composer to use one.',
    empty: 'None yet. Add a file such as .coppice/commands/review.md; $ARGUMENTS stands for what you type after it.',
  },
  other: {
    title: 'Other agents’ settings',
    description: 'What Coppice takes from Claude Code’s and OpenCode’s files, and what in them has no effect here.',
    empty: 'None found. The rules and hooks of .claude/settings.json would apply here.',
  },
};

export function AgentsPage({ project }: { project?: string }): ReactNode {
  const [creating, setCreating] = useState(false);
  const create = (
    <Button size="small" icon={Plus} onPress={() => setCreating(true)}>
      New agent
    </Button>
  );
  return (
    <>
      <Found project={project} kinds={['agents']} action={create} />
      {creating && <NewAgentDialog project={project} onClose={() => setCreating(false)} />}
    </>
  );
}

export function InstructionsPage({ project }: { project?: string }): ReactNode {
  return <Found project={project} kinds={['instructions', 'skills', 'commands']} />;
}

export function placeOf(path: string, project: string | undefined): string {
  return project && path.startsWith(project) && /[\\/]/.test(path.charAt(project.length))
    ? path.slice(project.length + 1)
    : path;
}

export function Found({
  project,
  kinds,
  action,
}: {
  project?: string;
  kinds: LibraryKind[];
  action?: ReactNode;
}): ReactNode {
  const query = useCall('library.list', { project }, { staleTime: 0, refetchInterval: RESCAN_MS });
  return (
    <Loaded query={query}>
      {(library) =>
        kinds.map((kind) => (
          <Section key={kind} title={WORDS[kind].title} description={WORDS[kind].description} action={action}>
            {library[kind].length === 0 && <p className={styles.empty}>{WORDS[kind].empty}</p>}
            {library[kind].map((entry, index) => (
              <Entry
                key={`${index} ${entry.path}`}
                entry={entry}
                prefix={kind === 'commands' ? '/' : ''}
                project={project}
              />
            ))}
          </Section>
        ))
      }
    </Loaded>
  );
}

function Entry({ entry, prefix, project }: { entry: LibraryEntry; prefix: string; project?: string }): ReactNode {
  const { name, description, path, state, facts, problems } = entry;
  const place = placeOf(path, project);
  return (
    <div className={styles.row}>
      <div className={styles.words}>
        <div className={own.name}>
          <strong>{prefix + name}</strong>
          {state === 'skipped' && <Badge tone="danger">Skipped</Badge>}
          {state === 'replaced' && (
            <Badge>{problems.length > 0 ? 'Replaced' : 'Replaced by another of this name'}</Badge>
          )}
          <span className="truncate" title={path}>
            {place === name ? 'in the project' : place}
          </span>
        </div>
        {description && <p className={own.description}>{description}</p>}
        {facts.length > 0 && <p className={styles.note}>{facts.join(' · ')}</p>}
        {problems.map((problem) => (
          <p key={problem} className={state === 'skipped' ? styles.problem : own.caveat}>
            {state !== 'skipped' && <Info size={12} />}
            {problem}
          </p>
        ))}
      </div>
      <IconButton
        icon={FolderSearch}
        size="small"
        label={`Show the file of ${name}`}
        onPress={() => act('desktop.reveal', { path })}
      />
    </div>
  );
}
