import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Input } from '#shared/api/index.ts';
import { Fault, messageOf, systemCode } from '#shared/errors.ts';
import { isWithin, realFolder, realPath } from '../../base/paths.ts';
import type { Agents } from '../../sessions/agents.ts';
import type { SourceDeps } from './sources.ts';

/** Writes the agent's file, never over another, and returns its path. */
export async function createAgent(
  { host, config, agents }: SourceDeps & { agents: Agents },
  { project, name, description, tools, model, prompt }: Input<'library.createAgent'>,
): Promise<string> {
  const folder = project ? join(realFolder(project), '.coppice') : host.folders.config;
  const path = join(folder, 'agents', `${name}.md`);
  if (project && !config.trusted(project) && !isWithin(realPath(project), realPath(path))) {
    throw new Fault(
      `${dirname(path)} is a link out of the project, which is followed only once you trust the project.`,
    );
  }
  const taken = [agents.lead, ...(await agents.list(project ?? host.folders.user))];
  if (taken.some((agent) => agent.name === name))
    throw new Fault(`There is already an agent named ${name}. Choose another name.`, 'usage');
  const { stringify } = await import('yaml');
  const head = stringify({ description, tools: tools?.join(', '), model }, { lineWidth: 0 });
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `---\n${head}---\n${prompt}\n`, { flag: 'wx' });
  } catch (error) {
    throw new Fault(
      systemCode(error) === 'EEXIST' ? `${path} already exists.` : `${path} cannot be saved: ${messageOf(error)}`,
    );
  }
  return path;
}
