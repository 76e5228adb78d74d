// The files of a set-up that are neither instructions, agents, skills nor commands, and what of them has no effect.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { LibraryEntry } from '#shared/api/library.ts';
import type { ClaudeFileView } from '#shared/api/settings.ts';
import { rethrowBug } from '#shared/errors.ts';
import { plural } from '#shared/plural.ts';
import { decodeText } from '../../base/text.ts';
import { ruleProblem } from '../../calls/permissions/rule-problems.ts';
import { MCP_FILE, parseMcpJson, readMcpFile } from '../../config/mcp-json.ts';
import type { SourceDeps } from './sources.ts';

const UNSUPPORTED: Record<string, string> = {
  '.claude/output-styles': 'Output styles are not supported.',
  '.claude/workflows': 'Workflows are not supported.',
  '.opencode/plugin': 'Plugins are not supported.',
  '.opencode/plugins': 'Plugins are not supported.',
  '.opencode/tool': 'Custom tools are not supported. Offer them from an MCP server.',
  '.opencode/tools': 'Custom tools are not supported. Offer them from an MCP server.',
  'opencode.json': "OpenCode's settings are not read.",
  'opencode.jsonc': "OpenCode's settings are not read.",
};

export function otherFiles({ config }: SourceDeps, project: string | undefined): LibraryEntry[] {
  const { claudeFiles, hooks, trust } = config.view(project);
  const settings = claudeFiles.map((file) =>
    settingsEntry(file, hooks.filter((hook) => hook.file === file.path).length, trust === 'trusted'),
  );
  if (!project) return settings;
  const entry = (name: string, state: LibraryEntry['state'], problem: string): LibraryEntry => ({
    name,
    path: join(project, name),
    scope: 'project',
    state,
    description: '',
    facts: [],
    problems: [problem],
  });
  const ignored = ignoredMcpKeys(project);
  return [
    ...settings,
    ...(ignored.length > 0 ? [entry(MCP_FILE, 'active', `Not supported, and ignored: ${ignored.join(', ')}.`)] : []),
    ...Object.entries(UNSUPPORTED).flatMap(([name, why]) =>
      existsSync(join(project, name)) ? [entry(name, 'skipped', why)] : [],
    ),
  ];
}

function settingsEntry(
  { path, scope, rules, notices, problem }: ClaudeFileView,
  hooks: number,
  trusted: boolean,
): LibraryEntry {
  const facts = (['deny', 'ask', 'allow'] as const).flatMap((action) => {
    const count = rules.filter((rule) => rule.action === action).length;
    const waits = action === 'allow' && scope === 'project' && !trusted ? ', once you trust the project' : '';
    return count > 0 ? [plural(count, `${action} rule`) + waits] : [];
  });
  const unusable = rules.flatMap((rule) => {
    const why = ruleProblem(rule);
    return why ? [`The ${rule.action} rule ${rule.tool?.slice(0, 60)} has no effect. ${why}`] : [];
  });
  const broken =
    problem &&
    `${problem.text} ${problem.keptLastGood ? 'What it said before still applies.' : 'None of its rules or hooks apply.'}`;
  return {
    name: basename(path),
    path,
    scope,
    state: problem && !problem.keptLastGood ? 'skipped' : 'active',
    description: '',
    facts: hooks > 0 ? [...facts, plural(hooks, 'hook')] : facts,
    problems: [...new Set([...(broken ? [broken] : []), ...notices, ...unusable])],
  };
}

function ignoredMcpKeys(project: string): string[] {
  try {
    const bytes = readMcpFile(project);
    return bytes ? parseMcpJson(decodeText(bytes).text, project).ignored : [];
  } catch (error) {
    // The servers' own page names a file that cannot be read.
    return rethrowBug(error) ?? [];
  }
}

/** For a terminal: one line for each problem, however many files have it. */
export function problemLines(entries: LibraryEntry[]): string[] {
  const paths = new Map<string, string[]>();
  for (const { path, state, problems } of entries) {
    for (const problem of problems) {
      const text = state === 'skipped' ? `Skipped. ${problem}` : problem;
      paths.set(text, [...(paths.get(text) ?? []), path]);
    }
  }
  return [...paths].map(
    ([text, [first, ...more]]) =>
      `${first}${more.length > 0 ? ` and ${plural(more.length, 'more file')}` : ''}: ${text}`,
  );
}
