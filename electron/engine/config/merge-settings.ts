import { isObject } from '#shared/json.ts';
import { type Settings, settingsSchema } from '#shared/settings.ts';

/** The project's values over the home's, key by key within a section. Lists are replaced, but rules add up. */
export function mergeSettings(home: Settings, project: Record<string, unknown>): Settings {
  const merged: Record<string, unknown> = { ...home };
  for (const [key, value] of Object.entries(project)) {
    const base = merged[key];
    merged[key] = isObject(base) && isObject(value) ? { ...base, ...value } : value;
  }
  const settings = settingsSchema.parse(merged);
  if (isObject(project.permissions) && project.permissions.rules) {
    settings.permissions.rules.unshift(...home.permissions.rules);
  }
  return settings;
}
