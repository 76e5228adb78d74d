import type { ClaudeFileView, Grant, SettingsView } from '#shared/api/settings.ts';
import { type Hook, type ListedHook, occasionOf } from '#shared/hooks.ts';
import { isObject, pathText, valueAt } from '#shared/json.ts';
import { type Settings, settingsSchema } from '#shared/settings.ts';
import type { Host } from '../base/host.ts';
import type { ClaudeFile } from './claude-settings.ts';
import { needsTrust, withOwnCommands } from './own-commands.ts';
import type { ProjectRecord } from './project-records.ts';
import type { SettingsFile } from './settings-file.ts';
import { grantsOf, withoutGrants } from './trust.ts';

/** The person's own files. */
export interface HomeState {
  file: SettingsFile;
  claude: ClaudeFile;
}

export interface ProjectState {
  folder: string;
  file: SettingsFile;
  claude: ClaudeFile[];
  record: ProjectRecord;
  mcpGrants: Grant[];
  hooks: { hook: Hook; fingerprint: string }[];
}

/** `disableAllHooks` holds for Claude Code's files alone, and a project cannot switch off the person's own hooks. */
export function hooksOf(home: HomeState, file: SettingsFile, claude: ClaudeFile[]): Hook[] {
  const disabled = [home.claude, ...claude].some(({ layer }) => layer?.disablesHooks);
  return [file, ...(disabled ? [] : claude)].flatMap(({ layer }) => layer?.hooks ?? []);
}

function claudeViews(files: ClaudeFile[], scope: ClaudeFileView['scope']): ClaudeFileView[] {
  return files
    .filter(({ exists }) => exists)
    .map(({ path, layer, problem }) => ({
      path,
      scope,
      problem,
      rules: layer?.rules ?? [],
      disabledServers: layer?.disabledServers ?? [],
      notices: layer?.notices ?? [],
    }));
}

function homeView(home: HomeState, defaultMode: Host['defaultMode']): SettingsView {
  const { layer } = home.file;
  const own = layer?.settings ?? settingsSchema.parse({});
  const chosen = valueAt(layer?.values, ['permissions', 'mode']) !== undefined;
  const mode = defaultMode && !chosen ? defaultMode : own.permissions.mode;
  const rules = [...own.permissions.rules, ...(home.claude.layer?.rules ?? [])];
  return {
    settings: { ...own, permissions: { ...own.permissions, mode, rules } },
    files: { home: home.file.view() },
    claudeFiles: claudeViews([home.claude], 'user'),
    hooks: hooksOf(home, home.file, [home.claude]).map((hook) => ({ ...hook, scope: 'user', trusted: true })),
    trust: 'undecided',
    grants: [],
    remembered: [],
  };
}

/** What applies, given the files and what the person has decided. */
export function viewOf(
  home: HomeState,
  project: ProjectState | undefined,
  { trust: trustAll, defaultMode }: Pick<Host, 'trust' | 'defaultMode'>,
): SettingsView {
  const base = homeView(home, defaultMode);
  if (!project) return base;

  const { file, record } = project;
  const trust = trustAll ? 'trusted' : record.trust;
  const trusted = trust === 'trusted';
  const grants = file.layer
    ? grantsOf(file.layer, base.settings).filter((grant) => needsTrust(grant, project.record))
    : [];
  const values = file.layer && (trusted ? file.layer.values : withoutGrants(file.layer, grants));
  const settings = withOwnCommands(merge(base.settings, values ?? {}), project.record);
  const claudeFiles = claudeViews(project.claude, 'project');
  const claudeRules = claudeFiles.flatMap(({ rules }) => rules).filter(({ action }) => trusted || action !== 'allow');
  settings.permissions.rules.push(...claudeRules, ...record.rules);
  const hooks = project.hooks.map(
    ({ hook, fingerprint }): ListedHook => ({
      ...hook,
      scope: 'project',
      trusted: Boolean(trustAll || (trusted && record.hooks?.includes(fingerprint))),
    }),
  );
  return {
    settings,
    files: { ...base.files, project: file.view() },
    claudeFiles: [...base.claudeFiles, ...claudeFiles],
    hooks: [...base.hooks, ...hooks],
    trust,
    grants: [...grants, ...hooks.map(hookGrant), ...claudeFiles.flatMap(allowGrants), ...project.mcpGrants],
    remembered: record.rules,
    own: project.record.own,
  };
}

function hookGrant(hook: Hook): Grant {
  return { path: [], place: `${hook.file}: each hook`, what: `At ${occasionOf(hook)}, run`, subject: hook.command };
}

function allowGrants({ path, rules }: ClaudeFileView): Grant[] {
  const subject = rules.flatMap(({ action, tool }) => (action === 'allow' ? [tool] : [])).join(', ');
  return subject ? [{ path: [], place: `${path}: each allow rule`, what: 'Allow without asking', subject }] : [];
}

/** The project's values over the home's, key by key within a section. Lists are replaced, but rules and the sandbox's add up. */
function merge(home: Settings, project: Record<string, unknown>): Settings {
  const sections = Object.entries(project).map(([key, value]) => {
    const base = valueAt(home, [key]);
    return [key, isObject(base) && isObject(value) ? { ...base, ...value } : value];
  });
  const settings = settingsSchema.parse({ ...home, ...Object.fromEntries(sections) });
  if (valueAt(project, ['permissions', 'rules'])) settings.permissions.rules.unshift(...home.permissions.rules);
  const { hosts, ports, write } = settings.sandbox;
  settings.sandbox = {
    hosts: [...new Set([...home.sandbox.hosts, ...hosts])],
    ports: [...new Set([...home.sandbox.ports, ...ports])],
    write: [...new Set([...home.sandbox.write, ...write])],
  };
  return settings;
}

export function noticesOf({ files, trust, grants, hooks }: SettingsView): string[] {
  const skipped = (trust === 'trusted' ? [] : grants).map(({ path, place }) => {
    const key = pathText(path).replace('permissions.rules', 'each allow rule');
    const subject = key ? `${files.project?.path}: ${key}` : place;
    return `${subject} is skipped until you trust the project, in the window or with --trust.`;
  });
  const changed = hooks
    .filter(({ trusted }) => trust === 'trusted' && !trusted)
    .map(
      ({ file }) =>
        `${file}: hooks that are new or changed are skipped until you trust them, in the window or with --trust.`,
    );
  const ofFiles = [files.home, files.project].flatMap((file) => [
    ...(file?.problem?.keptLastGood ? [`${file.problem.text} The last valid settings still apply.`] : []),
    ...(file?.notices ?? []),
  ]);
  return [...ofFiles, ...new Set([...skipped, ...changed])];
}
