import { dirname, join } from 'node:path';
import type { LibraryEntry, LibraryKind } from '#shared/api/library.ts';
import { Fault, messageOf, systemCode, traceOf } from '#shared/errors.ts';
import type { Agent } from '../../sessions/run.ts';
import { agentOf, type Command, commandOf, type Definition, type Skill, skillOf } from './definitions.ts';
import { type Document, parseDocument } from './front-matter.ts';
import type { Instructions } from './instruction-files.ts';
import { standingInstructions } from './instructions.ts';
import { otherFiles } from './other-files.ts';
import { filesUnder, foldersOf, readMarkdown, type Source, type SourceDeps } from './sources.ts';

/** All that the person and a project have added. */
export interface Library {
  instructions: Instructions[];
  agents: Agent[];
  skills: Skill[];
  commands: Command[];
  entries: Record<LibraryKind, LibraryEntry[]>;
  /** By source text, so that the next scan parses only what has changed. */
  documents: Map<string, Document>;
}

interface Candidate extends Source {
  /** The path beneath the searched folder, without `.md`. */
  names: string[];
}

export async function discover(deps: SourceDeps, project: string | undefined, before?: Library): Promise<Library> {
  const { settings, trust } = deps.config.view(project);
  const providers = [...Object.keys(settings.providers), 'default'];
  const documents = new Map<string, Document>();

  function find(kind: 'agents' | 'skills' | 'commands', wanted: RegExp): Candidate[] {
    return foldersOf(kind, deps.host, project).flatMap(({ path, scope }) =>
      filesUnder(path, wanted).map((names) => ({
        path: join(path, ...names),
        scope,
        names: names.map((name) => name.replace(/\.md$/i, '')),
      })),
    );
  }

  const isForeign = ({ scope }: Source): boolean => scope === 'project' && trust !== 'trusted';

  async function read(file: Source): Promise<Document> {
    const text = readMarkdown(file.path, isForeign(file) ? project : undefined);
    const document = before?.documents.get(text) ?? (await parseDocument(text));
    documents.set(text, document);
    return document;
  }

  const markdown = /^(?!readme\.md$).*\.md$/i;
  // The person's rules can name their agents, and count on the tools that they gave them.
  const own: Agent[] = [];
  const agents = await collect(deps, find('agents', markdown), async (file) => {
    const agent = agentOf(await read(file), file.names.join('/'), providers, isForeign(file) ? own : []);
    if (file.scope === 'user') own.push(agent.value);
    return agent;
  });
  const skills = await collect(deps, find('skills', /^skill\.md$/i), async (file) =>
    skillOf(await read(file), file.names.at(-2) ?? 'skill', dirname(file.path)),
  );
  const commands = await collect(deps, find('commands', markdown), async (file) =>
    commandOf(await read(file), file.names.join(':'), dirname(file.path)),
  );
  const instructions = await standingInstructions(deps, project);
  return {
    instructions: instructions.values,
    agents: agents.values,
    skills: skills.values,
    commands: commands.values,
    entries: {
      instructions: instructions.entries,
      agents: agents.entries,
      skills: skills.entries,
      commands: commands.entries,
      other: otherFiles(deps, project),
    },
    documents,
  };
}

/** Each file stands or falls alone. */
async function collect<Value extends { name: string; description: string }>(
  { host }: SourceDeps,
  files: Candidate[],
  define: (file: Candidate) => Promise<Definition<Value>>,
): Promise<{ values: Value[]; entries: LibraryEntry[] }> {
  const entries: LibraryEntry[] = [];
  const winners = new Map<string, { value: Value; entry: LibraryEntry }>();
  for (const file of files) {
    const { path, scope } = file;
    try {
      const { value, facts, problems } = await define(file);
      const { name, description } = value;
      const entry: LibraryEntry = { name, description, path, scope, state: 'active', facts, problems };
      const earlier = winners.get(name);
      if (earlier) earlier.entry.state = 'replaced';
      winners.set(name, { value, entry });
      entries.push(entry);
    } catch (error) {
      if (!(error instanceof Fault || systemCode(error))) host.log('error', traceOf(error));
      const name = file.names.join('/');
      entries.push({ name, description: '', path, scope, state: 'skipped', facts: [], problems: [messageOf(error)] });
    }
  }
  return { values: [...winners.values()].map(({ value }) => value), entries };
}
