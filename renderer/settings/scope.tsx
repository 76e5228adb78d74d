import { createContext, type ReactNode, useContext } from 'react';
import { create } from 'zustand';
import type { SettingsView } from '#shared/api/settings.ts';
import type { Json } from '#shared/calls.ts';
import { valueAt } from '#shared/json.ts';
import { call } from '../state/bridge.ts';
import { refresh, useCall } from '../state/query.ts';
import { baseName } from '../ui/format.ts';
import { Segmented } from '../ui/segmented.tsx';
import { Loaded } from '../ui/states.tsx';
import styles from './settings.module.css';

/** The file that a page edits. */
export interface Scope {
  /** Missing while the home's file is edited. */
  project?: string;
  view: SettingsView;
  /** With the open project's file, whichever is edited. */
  whole?: SettingsView;
}

type Choice = 'home' | 'project';

const useChoice = create<{ choice?: Choice }>(() => ({}));
const ScopeContext = createContext<Scope | undefined>(undefined);

export function resetScope(): void {
  useChoice.setState({ choice: undefined });
}

interface ScopedProps {
  project?: string;
  /** Until the person chooses. */
  initial?: Choice;
  children: ReactNode;
}

/** A page whose settings can be saved for all projects or for the open one. */
export function Scoped({ project, initial = 'home', children }: ScopedProps): ReactNode {
  const { choice = initial } = useChoice();
  const edited = choice === 'project' ? project : undefined;
  const query = useCall('settings.get', { project: edited });
  const whole = useCall('settings.get', { project }).data;
  return (
    <>
      {project && (
        <div className={styles.scope}>
          <Segmented
            label="Save for"
            value={choice}
            onChange={(next) => useChoice.setState({ choice: next })}
            options={[
              { value: 'home', label: 'All projects' },
              { value: 'project', label: `Only ${baseName(project).slice(0, 28)}` },
            ]}
          />
        </div>
      )}
      <Loaded query={query}>
        {(view) => (
          <ScopeContext key={edited} value={{ project: edited, view, whole }}>
            {children}
          </ScopeContext>
        )}
      </Loaded>
    </>
  );
}

export function useScope(): Scope {
  const scope = useContext(ScopeContext);
  if (!scope) throw new Error('A setting must be drawn inside <Scoped>.');
  return scope;
}

export interface Setting {
  /** What the edited file says. */
  written: unknown;
  /** What applies. */
  effective: unknown;
  /** Why what is written here does not apply. */
  caveat?: string;
  /** No value removes the key. */
  save(value: Json | undefined): Promise<void>;
}

export function useSetting(key: string): Setting {
  const { project, view, whole } = useScope();
  const path = key.split('.');
  const withheld = whole?.trust !== 'trusted' && whole?.grants.some((grant) => grant.path.join('.') === key);
  const overridden = !withheld && path[0] !== 'sandbox' && valueAt(whole?.files.project?.values, path) !== undefined;
  return {
    written: valueAt((view.files.project ?? view.files.home).values, path),
    effective: valueAt(view.settings, path),
    caveat: (project ? withheld && 'Needs trust' : overridden && 'This project sets its own') || undefined,
    save: async (value) => {
      await call('settings.set', { project, path, value });
      await refresh('settings.get');
    },
  };
}
