import type { Grant, SettingsView } from '#shared/api/settings.ts';
import { isObject, pathText, valueAt } from '#shared/json.ts';
import { type Settings, settingsSchema } from '#shared/settings.ts';
import type { Host } from '../base/host.ts';
import type { ProjectRecord } from './project-records.ts';
import type { SettingsFile } from './settings-file.ts';
import { grantsOf, withoutGrants } from './trust.ts';

export interface ProjectState {
  folder: string;
  file: SettingsFile;
  record: ProjectRecord;
  mcpGrants: Grant[];
}

/** What applies, given the files and what the person has decided. */
export function viewOf(
  home: SettingsFile,
  project: ProjectState | undefined,
  { trust: trustAll, defaultMode }: Pick<Host, 'trust' | 'defaultMode'>,
): SettingsView {
  const own = home.layer?.settings ?? settingsSchema.parse({});
  const chosen = valueAt(home.layer?.values, ['permissions', 'mode']) !== undefined;
  const base = defaultMode && !chosen ? { ...own, permissions: { ...own.permissions, mode: defaultMode } } : own;
  const files = { home: home.view(), project: project?.file.view() };
  if (!project) return { settings: base, files, trust: 'undecided', grants: [], remembered: [] };

  const { layer } = project.file;
  const trust = trustAll ? 'trusted' : project.record.trust;
  const grants = layer ? grantsOf(layer, base) : [];
  const values = layer && (trust === 'trusted' ? layer.values : withoutGrants(layer, grants));
  const settings = merge(base, values ?? {});
  settings.permissions.rules.push(...project.record.rules);
  return { settings, files, trust, grants: [...grants, ...project.mcpGrants], remembered: project.record.rules };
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

export function noticesOf({ files, trust, grants }: SettingsView): string[] {
  const skipped = (trust === 'trusted' ? [] : grants).map(({ path }) => {
    const key = pathText(path).replace('permissions.rules', 'each allow rule');
    const subject = key ? `${files.project?.path}: ${key}` : '.mcp.json';
    return `${subject} is skipped until you trust the project, in the window or with --trust.`;
  });
  const ofFiles = [files.home, files.project].flatMap((file) => [
    ...(file?.problem?.keptLastGood ? [`${file.problem.text} The last valid settings still apply.`] : []),
    ...(file?.notices ?? []),
  ]);
  return [...ofFiles, ...new Set(skipped)];
}
