import type { LibraryEntry } from '#shared/api/library.ts';
import type { Access } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { objectOf, parseJson, stringOf } from '../../providers/wire/loose.ts';
import type { Store } from '../../store/store.ts';
import type { Feature, ServingFeature } from '../feature.ts';
import type { Library } from './discover.ts';
import { nestedInstructions } from './instructions.ts';
import type { Libraries } from './libraries.ts';
import { instructionsPrompt, skillsPrompt } from './prompts.ts';
import { skillTool } from './skill-tool.ts';
import { commandsOf, expandCommand } from './slash-commands.ts';

/** Agents, instructions and commands. */
export function libraryFeature(
  { store, config }: { store: Store; config: Config },
  libraries: Libraries,
): ServingFeature<'library' | 'settings.notices'> {
  let unsubscribe: (() => void) | undefined;
  const givenIn = new Map<string, string>();
  const warned = new Set<string>();

  /** The person counts on agents following these files, and would never learn that they had not seen one. */
  function warnOfSkipped(sessionId: string, entries: LibraryEntry[]): void {
    for (const { path, state, problems } of entries) {
      if (state !== 'skipped' || warned.has(`${sessionId} ${path}`)) continue;
      warned.add(`${sessionId} ${path}`);
      store.append(sessionId, { type: 'notice', level: 'warning', text: `${path} was skipped. ${problems[0]}` });
    }
  }

  function rescan(project: string | undefined): Promise<Library> {
    libraries.expire();
    return libraries.of(project);
  }

  return {
    recover: () => {
      unsubscribe ??= config.onChange(() => libraries.expire());
    },
    close: () => unsubscribe?.(),
    agents: async (project) => (await libraries.of(project)).agents,
    prompt: async ({ id, parentId, project }) => {
      const { instructions, entries } = await libraries.of(project);
      if (!parentId) warnOfSkipped(id, entries.instructions);
      return instructions.length > 0 ? instructionsPrompt(instructions) : undefined;
    },
    // What the person saved before they wrote to a lead applies at once. A broadcast must not scan for each child.
    expand: async ({ project, parentId }, text) =>
      expandCommand(await (parentId ? libraries.of(project) : rescan(project)), text),
    afterCall: (call, access) => {
      if (access.some(writesLibraryFile)) libraries.expire();
      return nestedInstructions(config, givenIn, call, access);
    },
    handlers: {
      'settings.notices': ({ project }) => config.notices(project),
      'library.commands': async ({ project }) => commandsOf(await rescan(project)),
      'library.list': async ({ project }) => (await rescan(project)).entries,
    },
  };
}

function writesLibraryFile(access: Access): boolean {
  return access.kind === 'write' && /\.(coppice|claude|agents|opencode)[\\/]|(AGENTS|CLAUDE)\.md$/.test(access.path);
}

export function skillsFeature(libraries: Libraries): Feature {
  const tool = skillTool(libraries);
  const offered = async (project: string): Promise<Library['skills']> =>
    (await libraries.of(project)).skills.filter(({ forModel }) => forModel);

  return {
    tools: async ({ project }) => ((await offered(project)).length > 0 ? [tool] : []),
    prompt: async ({ project }, tools) =>
      tools.some(({ name }) => name === tool.name) ? skillsPrompt(await offered(project)) : undefined,
    summaryNotes: (calls) => {
      const loads = calls.filter(({ name }) => name === tool.name);
      const names = new Set(loads.map(({ args }) => stringOf(objectOf(parseJson(args)).name)).filter(Boolean));
      return names.size > 0
        ? [`Skills that you had loaded: ${[...names].join(', ')}. Load one again if you still need it.`]
        : [];
    },
  };
}
