import { Fault } from '#shared/errors.ts';
import type { Host } from '../base/host.ts';
import type { Secrets } from '../base/secrets.ts';
import { isFilePath } from './credentials.ts';

const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR(?!I[SZ]))/i;

export interface VariableDeps {
  host: Pick<Host, 'env'>;
  secrets: Secrets;
}

/**
 * Fills in `${NAME}` and `${NAME:-fallback}` from the environment. Call it at the moment of use: settings keep the
 * reference, so no value can be shown or saved.
 */
export function expandVariables({ host, secrets }: VariableDeps, text: string): string {
  return text.replace(REFERENCE, (_reference, name: string, fallback: string | undefined) => {
    const value = host.env[name] || (fallback ?? host.env[name]);
    if (value === undefined) throw new Fault(`The environment variable ${name} is not set.`, 'settings');
    if (SECRET_NAME.test(name) && !isFilePath(value)) secrets.add(value);
    return value;
  });
}
