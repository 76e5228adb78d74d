import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { McpServerSettings } from '#shared/settings.ts';

export const CREDENTIAL_NAME = /(authorization|cookie|key|token|secret|password)$/i;
/** A password such as "postgres" would be blanked out of everything that agents read. */
const MIN_LENGTH = 12;
const URL_PASSWORD = /:\/\/[^/\s:@]*:([^/\s@]+)@/;

/** Such a value says where a key is kept, as `SSH_AUTH_SOCK` does, and is no key itself. */
export function isFilePath(value: string): boolean {
  return isAbsolute(value) && existsSync(value);
}

/** The keys in a server's or external agent's settings, known by where they stand. */
export function credentialsIn(settings: McpServerSettings): string[] {
  const [named, loose] = 'url' in settings ? [settings.headers, [settings.url]] : [settings.env, settings.args];
  const keys = Object.entries(named)
    .filter(([name, value]) => CREDENTIAL_NAME.test(name) && !isFilePath(value))
    .map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ''));
  const passwords = [...loose, ...Object.values(named)].flatMap((text) => URL_PASSWORD.exec(text)?.[1] ?? []);
  return [...keys, ...passwords].filter((value) => value.length >= MIN_LENGTH && !value.includes('${'));
}
