import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { McpServerSettings } from '#shared/settings.ts';
import { expandVariables } from '../../config/variables.ts';
import type { Core } from '../../core.ts';
import type { Secrets } from '../../secrets.ts';

const CREDENTIAL_NAME = /(authorization|cookie|key|token|secret|password)$/i;
/** A password such as "postgres" would be blanked out of everything that agents read. */
const MIN_LENGTH = 12;
const URL_PASSWORD = /:\/\/[^/\s:@]*:([^/\s@]+)@/;

/** The result holds keys, and must never be saved or shown. */
export function expandSettings(core: Core, settings: McpServerSettings): McpServerSettings {
  const expand = (text: string): string => expandVariables(core, text);
  const expandAll = (strings: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(strings).map(([name, value]) => [name, expand(value)]));
  if ('url' in settings) return { ...settings, url: expand(settings.url), headers: expandAll(settings.headers) };
  const { command, args, env } = settings;
  return { ...settings, command: expand(command), args: args.map(expand), env: expandAll(env) };
}

/** Knows keys by where they stand, which covers those written out in full and variables with bland names. */
export function noteCredentials(settings: McpServerSettings, secrets: Secrets): void {
  const note = (value = ''): void => secrets.add(value.length >= MIN_LENGTH ? value : undefined);
  const [named, loose] = 'url' in settings ? [settings.headers, [settings.url]] : [settings.env, settings.args];
  for (const [name, value] of Object.entries(named)) {
    const isFile = isAbsolute(value) && existsSync(value);
    if (CREDENTIAL_NAME.test(name) && !isFile) note(value.replace(/^(Bearer|Basic) +/i, ''));
  }
  for (const text of [...loose, ...Object.values(named)]) note(URL_PASSWORD.exec(text)?.[1]);
}
