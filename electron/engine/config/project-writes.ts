import { Fault } from '#shared/errors.ts';
import { isWithin, realPath } from '../base/paths.ts';
import { credentialsIn } from './credentials.ts';
import type { Layer } from './parse-settings.ts';
import type { ProjectState } from './view.ts';

/** Throws unless the project's file may be changed to `next`. Strangers write that file, and read it too. */
export function checkProjectWrite({ folder, file }: ProjectState, trusted: boolean, next: Layer): void {
  const real = realPath(file.path);
  if (!trusted && !(isWithin(folder, real) && real.endsWith('.jsonc'))) {
    throw new Fault(`${file.path} is a link to ${real}, which is followed only once you trust the project.`);
  }
  const known = file.layer ? writtenKeys(file.layer) : [];
  const added = writtenKeys(next).find(({ value }) => !known.some((key) => key.value === value));
  if (added) {
    throw new Fault(
      `${added.place} holds a key, which anybody with a copy of the project could read. Write \${NAME} for a variable that holds it, or save it for all projects.`,
    );
  }
}

function writtenKeys({ settings }: Layer): { place: string; value: string }[] {
  const programs = (['mcpServers', 'externalAgents'] as const).flatMap((section) =>
    Object.entries(settings[section]).flatMap(([name, entry]) =>
      credentialsIn(entry).map((value) => ({ place: `${section}.${name}`, value })),
    ),
  );
  const providers = Object.entries(settings.providers).flatMap(([name, { baseURL, headers = {} }]) =>
    credentialsIn({ url: baseURL, headers }).map((value) => ({ place: `providers.${name}`, value })),
  );
  return [...programs, ...providers];
}
