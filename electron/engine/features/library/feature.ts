import type { LibraryEntry } from '#shared/api/library.ts';
import type { Host } from '../../base/host.ts';
import type { Access, Caller } from '../../calls/tool.ts';
import { objectOf, parseJson, stringOf } from '../../providers/wire/loose.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Agent } from '../../sessions/run.ts';
import type { Feature, ServingFeature } from '../feature.ts';
import type { Library } from './discover.ts';
import { nestedInstructions } from './instructions.ts';
import type { Libraries } from './libraries.ts';
import { ModelAliases } from './model-aliases.ts';
import { createAgent } from './new-agent.ts';
import { problemLines } from './other-files.ts';
import { deniedParts, refuseOtherParts } from './partial-tools.ts';
import { instructionsPrompt, skillsPrompt } from './prompts.ts';
import { skillTool } from './skill-tool.ts';
import { commandsOf, expandCommand } from './slash-commands.ts';
import { fillTemplate, type TemplateDeps } from './templates.ts';

interface Deps extends TemplateDeps {
  host: Pick<Host, 'folders' | 'env' | 'mode' | 'log'>;
  models: Models;
}

/** Agents, instructions and commands. */
export function libraryFeature(deps: Deps, libraries: Libraries): ServingFeature<'library' | 'settings.notices'> {
  const { store, config } = deps;
  const aliases = new ModelAliases(deps);
  const closed = new AbortController();
  /** As it was when the run began, which is also what gave the run its tools. */
  const limited = new WeakMap<Caller, Agent>();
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
      unsubscribe ??= config.onChange(() => {
        libraries.expire();
        aliases.forget();
      });
    },
    close: () => {
      closed.abort();
      unsubscribe?.();
    },
    admit: async (seed) => {
      const { modelAlias } = await deps.agents.of(seed);
      if (modelAlias) await aliases.apply(modelAlias, seed);
    },
    beforeRun: (run) => {
      if (run.agent.parts) limited.set(run, run.agent);
    },
    screen: ({ run }) => {
      const agent = limited.get(run);
      return agent && { rules: deniedParts(agent) };
    },
    refuse: (call, access) => {
      const agent = limited.get(call.run);
      return agent && refuseOtherParts(agent, call, access);
    },
    agents: async (project) => (await libraries.of(project)).agents,
    prompt: async ({ id, parentId, project }) => {
      const { instructions, entries } = await libraries.of(project);
      const brokenSettings = entries.other.filter(({ name }) => name.startsWith('settings.'));
      if (!parentId) warnOfSkipped(id, [...entries.instructions, ...brokenSettings]);
      const standing = instructions.filter(({ globs }) => !globs);
      return standing.length > 0 ? instructionsPrompt(standing) : undefined;
    },
    // What the person saved before they wrote to a lead applies at once. A broadcast must not scan for each child.
    expand: async (session, text) => {
      const { project, parentId } = session;
      const library = await (parentId ? libraries.of(project) : rescan(project));
      return expandCommand(library, text, (command, args) => fillTemplate(deps, session, command, args, closed.signal));
    },
    afterCall: async (call, access) => {
      if (access.some(writesLibraryFile)) libraries.expire();
      if (!access.some(({ kind }) => kind === 'read' || kind === 'write')) return undefined;
      const { instructions } = await libraries.of(call.run.session.project);
      return nestedInstructions(deps, instructions, givenIn, call, access);
    },
    handlers: {
      'settings.notices': async ({ project }) => [
        ...config.notices(project),
        ...problemLines(Object.values((await rescan(project)).entries).flat()),
      ],
      'library.createAgent': async (agent) => {
        libraries.expire();
        const path = await createAgent(deps, agent);
        await rescan(agent.project);
        return path;
      },
      'library.commands': async ({ project }) => commandsOf(await rescan(project)),
      'library.list': async ({ project }) => (await rescan(project)).entries,
    },
  };
}

function writesLibraryFile(access: Access): boolean {
  return (
    access.kind === 'write' &&
    /\.(coppice|claude|agents|opencode)[\\/]|(AGENTS|CLAUDE(\.local)?)\.md$/.test(access.path)
  );
}

export function skillsFeature(deps: TemplateDeps, libraries: Libraries): Feature {
  const tool = skillTool(deps, libraries);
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
