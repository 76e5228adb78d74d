import { FileText } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { PromptCommand } from '#shared/api/library.ts';
import { useCall } from '../state/query.ts';
import { classes } from '../ui/classes.ts';
import { baseName } from '../ui/format.ts';
import styles from './composer.module.css';
import type { Trigger } from './trigger.ts';

export interface Suggestion {
  value: string;
  label: string;
  detail: string;
}

export interface SuggestionSources {
  project: string;
  /** Where mentioned files are looked for. */
  folder: string;
  /** The window's own commands, then an external agent's. The project's are added to them. */
  commands: readonly PromptCommand[];
}

export function useSuggestions(trigger: Trigger | undefined, sources: SuggestionSources): Suggestion[] {
  const { project, folder, commands } = sources;
  const asked = trigger?.kind === 'file' ? { folder, query: trigger.query } : undefined;
  const files = useCall('files.suggest', asked, { keepPrevious: true, staleTime: 0 });
  const library = useCall('library.commands', trigger?.kind === 'command' ? { project } : undefined, { staleTime: 0 });
  const prompts = useCall('mcp.commands', trigger?.kind === 'command' ? { project } : undefined, { staleTime: 0 });
  if (!trigger) return [];
  if (trigger.kind === 'file') {
    return (files.data ?? []).map((path) => {
      const label = baseName(path);
      return { value: path, label, detail: path.slice(0, path.lastIndexOf(label)) };
    });
  }
  const query = trigger.query.toLowerCase();
  const place = ({ name }: PromptCommand): number => (name === query ? -1 : name.toLowerCase().indexOf(query));
  return [...commands, ...(library.data ?? []), ...(prompts.data ?? [])]
    .filter(({ name }, at, all) => all.findIndex((one) => one.name === name) === at)
    .filter(({ name }) => name.toLowerCase().includes(query))
    .sort((a, b) => place(a) - place(b))
    .map(({ name, argumentHint = '', description }) => ({
      value: name,
      label: `/${name} ${argumentHint}`.trim(),
      detail: description,
    }));
}

interface SuggestionListProps {
  id: string;
  kind: Trigger['kind'];
  suggestions: readonly Suggestion[];
  active: number;
  onPick(suggestion: Suggestion): void;
}

export function SuggestionList({ id, kind, suggestions, active, onPick }: SuggestionListProps): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: 'nearest' });
  }, [active]);
  return (
    <div
      ref={list}
      id={id}
      role="listbox"
      tabIndex={-1}
      aria-label={kind === 'file' ? 'Files' : 'Slash commands'}
      className={styles.suggestions}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map((suggestion, at) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the focus stays in the composer, which takes the keys.
        <div
          key={suggestion.value}
          id={`${id}-${at}`}
          role="option"
          tabIndex={-1}
          aria-selected={at === active}
          onClick={() => onPick(suggestion)}
        >
          {kind === 'file' && <FileText size={13} />}
          <span className="truncate">{suggestion.label}</span>{' '}
          <span className={classes('truncate', styles.detail)}>{suggestion.detail}</span>
        </div>
      ))}
    </div>
  );
}
