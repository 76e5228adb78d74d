import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { isSecret } from '../../calls/permissions/sensitive-paths.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import type { Skill } from './definitions.ts';
import type { Libraries } from './libraries.ts';
import { skillText } from './prompts.ts';
import { filesUnder, readMarkdown } from './sources.ts';
import { fillTemplate, type TemplateDeps } from './templates.ts';

const MAX_LISTED_FILES = 50;

export function skillTool(deps: TemplateDeps, libraries: Libraries): Tool {
  async function find(project: string, name: string): Promise<Skill> {
    const skills = (await libraries.of(project)).skills.filter(({ forModel }) => forModel);
    const skill = skills.find((one) => one.name === name);
    if (skill) return skill;
    throw new Fault(`There is no skill "${name}". The skills are: ${skills.map((one) => one.name).join(', ')}.`);
  }

  return defineTool({
    name: 'skill',
    description: 'Load the instructions of a skill listed in the system prompt, or with `file` one of its other files.',
    kind: 'read',
    input: z.object({
      name: z.string(),
      file: z.string().nullish().describe("A path relative to the skill's folder."),
    }),
    label: ({ name, file }) => (file ? `Reading ${file} of the skill ${name}` : `Loading the skill ${name}`),
    access: async ({ name, file }, { run }) => {
      const { project } = run.session;
      const { folder } = await find(project, name);
      if (!file) return [];
      const path = fileOf(folder, file);
      // The person's own skills lie outside every project, and would otherwise ask for each of their files.
      const judged = isWithin(project, folder) || isSecret(realPath(path)) || /(^|[\\/])\.[^./\\]/.test(file);
      return judged ? [{ kind: 'read', path }] : [];
    },
    run: async ({ name, file }, { run }) => {
      const skill = await find(run.session.project, name);
      return file
        ? readMarkdown(fileOf(skill.folder, file))
        : loadSkill(skill, await fillTemplate(deps, run.session, skill, '', run.signal));
    },
  });
}

export function loadSkill({ name, folder }: Skill, body: string): string {
  const files = filesUnder(folder, /^(?!skill\.md$)/i)
    .filter((names) => belongsTo(folder, join(folder, ...names)))
    .slice(0, MAX_LISTED_FILES);
  return skillText(
    name,
    folder,
    body,
    files.map((names) => names.join('/')),
  );
}

function belongsTo(folder: string, path: string): boolean {
  return isWithin(realPath(folder), realPath(path));
}

function fileOf(folder: string, file: string): string {
  const path = resolve(folder, file);
  if (!existsSync(path)) throw new Fault(`The skill has no file ${file}.`);
  if (!belongsTo(folder, path)) throw new Fault(`${file} is outside the skill's folder.`);
  return path;
}
