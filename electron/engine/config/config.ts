import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { SettingsView } from '#shared/api/settings.ts';
import type { Json } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { type JsonPath, pathText } from '#shared/json.ts';
import type { Rule } from '#shared/rules.ts';
import { type Settings, settingsSchema } from '#shared/settings.ts';
import type { Core } from '../core.ts';
import { mergeSettings } from './merge-settings.ts';
import { type ProjectRecord, readRecord, realFolder, updateRecord } from './project-records.ts';
import { SettingsFile } from './settings-file.ts';
import { grantsOf, withoutGrants } from './trust.ts';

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

interface ProjectState {
  folder: string;
  file: SettingsFile;
  record: ProjectRecord;
}

const TOPICS = ['settings', 'models.list', 'agents', 'pool'];

export function createConfig(core: Core): Config {
  let homeFile: SettingsFile | undefined;
  const projects = new Map<string, ProjectState>();
  const views = new Map<string | undefined, SettingsView>();
  const listeners = new Set<() => void>();

  const home = (): SettingsFile => (homeFile ??= new SettingsFile(join(core.host.folders.config, 'config.jsonc')));

  function stateOf(project: string): ProjectState {
    const folder = realFolder(project);
    const state = projects.get(folder) ?? {
      folder,
      file: new SettingsFile(join(folder, '.coppice', 'config.jsonc')),
      record: readRecord(core, folder),
    };
    projects.set(folder, state);
    return state;
  }

  function view(project?: string): SettingsView {
    const known = views.get(project) ?? resolve(home(), project ? stateOf(project) : undefined, core.host.trust);
    views.set(project, known);
    return known;
  }

  function refresh(): void {
    let changed = home().refresh();
    for (const state of projects.values()) {
      const record = readRecord(core, state.folder);
      if (state.file.refresh() || !isDeepStrictEqual(record, state.record)) changed = true;
      state.record = record;
    }
    if (!changed) return;
    views.clear();
    for (const topic of TOPICS) core.publish({ type: 'stale', topic });
    for (const listener of [...listeners]) listener();
  }

  function update(project: string, change: (record: ProjectRecord) => Partial<ProjectRecord>): void {
    updateRecord(core, stateOf(project).folder, change);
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
    remember: (project, added) => update(project, ({ rules }) => ({ rules: withRules(rules, added) })),
    onChange(listener): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    set(project, path, value): void {
      // The database's write lock keeps two processes from editing the file at once.
      core.store.transact(() => (project ? stateOf(project).file : home()).set(path, value));
      refresh();
    },
  };
}

export function withRules(rules: Rule[], added: Rule[]): Rule[] {
  return [...rules, ...added].filter((rule, index, all) => all.findIndex((one) => sameRule(one, rule)) === index);
}

export function sameRule(a: Rule, b: Rule): boolean {
  const fields = (rule: Rule): object => Object.fromEntries(Object.entries(rule).filter(([, value]) => value));
  return isDeepStrictEqual(fields(a), fields(b));
}

function resolve(home: SettingsFile, project: ProjectState | undefined, trustAll = false): SettingsView {
  const base = home.layer?.settings ?? settingsSchema.parse({});
  const files = { home: home.view(), project: project?.file.view() };
  if (!project) return { settings: base, files, trust: 'undecided', grants: [], remembered: [] };

  const { layer } = project.file;
  const trust = trustAll ? 'trusted' : project.record.trust;
  const grants = layer ? grantsOf(layer, base) : [];
  const values = layer && (trust === 'trusted' ? layer.values : withoutGrants(layer, grants));
  const settings = mergeSettings(base, values ?? {});
  settings.permissions.rules.push(...project.record.rules);
  return { settings, files, trust, grants, remembered: project.record.rules };
}

function noticesOf({ files, trust, grants }: SettingsView): string[] {
  const skipped = trust === 'trusted' ? [] : [...new Set(grants.map(({ path }) => pathText(path)))];
  return [
    ...[files.home, files.project].flatMap((file) => [
      ...(file?.problem?.keptLastGood ? [`${file.problem.text} The last valid settings still apply.`] : []),
      ...(file?.notices ?? []),
    ]),
    ...skipped.map(
      (key) =>
        `${files.project?.path}: ${key === 'permissions.rules' ? 'each allow rule' : key} is skipped until you trust the project, in the window or with --trust.`,
    ),
  ];
}
