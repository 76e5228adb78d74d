import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { SettingsView } from '#shared/api/settings.ts';
import type { Json } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { type JsonPath, valueAt } from '#shared/json.ts';
import type { Publish } from '#shared/push.ts';
import type { Rule } from '#shared/rules.ts';
import type { Settings } from '#shared/settings.ts';
import type { Host } from '../base/host.ts';
import { realPath } from '../base/paths.ts';
import type { Store } from '../store/store.ts';
import { ownClaudeFile, projectClaudeFiles } from './claude-settings.ts';
import { fingerprintOf } from './hook-settings.ts';
import { readMcpGrants } from './mcp-grants.ts';
import { afterTyping } from './own-commands.ts';
import { type ProjectRecord, readRecord, updateRecord, withRules } from './project-records.ts';
import { checkProjectWrite } from './project-writes.ts';
import { SettingsFile } from './settings-file.ts';
import { type HomeState, hooksOf, noticesOf, type ProjectState, viewOf } from './view.ts';

/** Settings, trust and remembered approvals. */
export interface Config {
  /**
   * What applies to the project, or the home's alone: cached, so cheap enough for every step. "Always allow" rules are
   * among its rules. Throws a `Fault` of kind `settings` that names the file, line and key.
   */
  settings(project?: string): Settings;
  /** What was skipped or not understood, and why. */
  notices(project: string): string[];
  trusted(project: string): boolean;
  /** Trust covers the project's hooks as they are now, and all else as it may become. */
  setTrust(project: string, trusted: boolean): void;
  /** Stores "always allow" rules for the project, outside it. */
  remember(project: string, rules: Rule[]): void;
  /** Returns the function that ends the subscription. */
  onChange(listener: () => void): () => void;

  /** Never throws for a broken file: the view says what is wrong. */
  view(project?: string): SettingsView;
  /** Writes one key to the project's file, or else the home's. No value removes it. */
  set(project: string | undefined, path: JsonPath, value: Json | undefined): void;
  update(project: string, change: (record: ProjectRecord) => Partial<ProjectRecord>): void;
  /** Picks up what editors and other processes have changed. */
  refresh(): void;
}

const TOPICS = ['settings', 'models.list', 'agents', 'pool'] as const;

export function createConfig({
  host,
  store,
  publish,
}: {
  host: Pick<Host, 'folders' | 'trust' | 'defaultMode'>;
  store: Store;
  publish: Publish;
}): Config {
  let homeState: HomeState | undefined;
  const projects = new Map<string, ProjectState>();
  const views = new Map<string | undefined, SettingsView>();
  const listeners = new Set<() => void>();

  const home = (): HomeState =>
    (homeState ??= {
      file: new SettingsFile(join(host.folders.config, 'config.jsonc')),
      claude: ownClaudeFile(host.folders.user),
    });

  /** What has no file object to watch it, and is read anew at each refresh. */
  function look({
    folder,
    file,
    claude,
  }: Pick<ProjectState, 'folder' | 'file' | 'claude'>): Pick<ProjectState, 'record' | 'mcpGrants' | 'hooks'> {
    return {
      record: readRecord(store, folder),
      mcpGrants: readMcpGrants(folder),
      hooks: hooksOf(home(), file, claude).map((hook) => ({ hook, fingerprint: fingerprintOf(hook, folder) })),
    };
  }

  function stateOf(project: string): ProjectState {
    const folder = realPath(project);
    const known = projects.get(folder);
    if (known) return known;
    const files = {
      folder,
      file: new SettingsFile(join(folder, '.coppice', 'config.jsonc')),
      claude: folder === realPath(host.folders.user) ? [] : projectClaudeFiles(folder),
    };
    const state = { ...files, ...look(files) };
    projects.set(folder, state);
    return state;
  }

  function view(project?: string): SettingsView {
    const known = views.get(project) ?? viewOf(home(), project ? stateOf(project) : undefined, host);
    views.set(project, known);
    return known;
  }

  function refresh(): void {
    const files = [
      home().file,
      home().claude,
      ...[...projects.values()].flatMap(({ file, claude }) => [file, ...claude]),
    ];
    let changed = files.filter((file) => file.refresh()).length > 0;
    for (const state of projects.values()) {
      const now = look(state);
      if (!isDeepStrictEqual(state, { ...state, ...now })) changed = true;
      Object.assign(state, now);
    }
    if (!changed) return;
    views.clear();
    for (const topic of TOPICS) publish({ type: 'stale', topic });
    for (const listener of [...listeners]) listener();
  }

  function update(project: string, change: (record: ProjectRecord) => Partial<ProjectRecord>): void {
    updateRecord(store, stateOf(project).folder, change);
    refresh();
  }

  return {
    view,
    refresh,
    update,
    settings(project): Settings {
      const { settings, files } = view(project);
      for (const file of [files.home, files.project]) {
        if (file?.problem && !file.problem.keptLastGood) throw new Fault(file.problem.text, 'settings');
      }
      return settings;
    },
    notices: (project) => noticesOf(view(project)),
    trusted: (project) => view(project).trust === 'trusted',
    setTrust: (project, trusted) =>
      update(project, () => ({
        trust: trusted ? 'trusted' : 'declined',
        hooks: trusted ? stateOf(project).hooks.map(({ fingerprint }) => fingerprint) : [],
      })),
    remember: (project, added) => update(project, ({ rules }) => ({ rules: withRules(rules, added) })),
    onChange(listener): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    set(project, path, value): void {
      refresh();
      // The database's write lock keeps two processes from editing the file at once.
      store.transact(() => {
        if (!project) return home().file.set(path, value);
        const state = stateOf(project);
        const before = valueAt(state.file.layer?.values, path);
        state.file.set(path, value, (next) => checkProjectWrite(state, view(project).trust === 'trusted', next));
        updateRecord(store, state.folder, (record) => afterTyping(record, path, before, value));
      });
      refresh();
    },
  };
}
