import type { Rule } from '#shared/rules.ts';
import type { PermissionMode } from '#shared/settings.ts';
import { matchesWildcard } from '../../base/globs.ts';
import { EDIT_TOOLS, matchedLength, namesTool, spelledOut } from './rule-forms.ts';
import { matchesPath } from './rule-paths.ts';
import { ask, type Ruling } from './ruling.ts';

/** All that a ruling depends on, apart from what is asked for. Folders are real paths. */
export interface Situation {
  mode: PermissionMode;
  /** It is a command that the sandbox will confine, so only rules and what the sandbox cannot stop count. */
  confined?: boolean;
  rules: readonly Rule[];
  tool: string;
  agent: string;
  /** The id of the session's root. */
  tree?: string;
  /** The project's checks, which need no approval. */
  checks?: readonly string[];
  /** Real paths outside `.git` from which git takes hooks or settings. */
  gitControls?: readonly string[];
  /** The environment in which git is asked what a command would show. */
  env?(): Promise<NodeJS.ProcessEnv>;
  /** The session's own folder. */
  root: string;
  project: string;
  /** The project's and its ancestors' folders, where they are not its own. */
  otherCheckouts: string[];
  /** Its saved output. */
  output: string;
  /** Coppice's own settings. */
  config: string;
  home: string;
}

/** What a rule is held against. A rule that names a field which is missing here does not apply. */
export interface Subject {
  file?: { paths: string[]; use: 'read' | 'write' };
  /** Each way to read one simple command, as its words. The first is as it is written. */
  commands?: string[][];
  host?: string;
  /** The agent that would be started. */
  starts?: string;
}

/** A rule about a file would mean little if the next tool along could get round it. */
function matchesTool({ tool, path }: Rule, situation: Situation, { file }: Subject): boolean {
  if (!tool || namesTool(tool, situation.tool)) return true;
  if (!path || !file || tool.includes('*')) return false;
  return (file.use === 'read' ? ['read_file'] : EDIT_TOOLS).some((own) => namesTool(tool, own));
}

function matchesCommand(rule: Rule, { commands = [] }: Subject): boolean {
  const readings = rule.action === 'allow' ? commands.slice(0, 1) : commands;
  return !rule.command || readings.some((words) => matchedLength(rule, words) !== undefined);
}

export function inWorktree({ root, project }: Situation): boolean {
  return root !== project;
}

function matchesAgent({ action, agent, tool }: Rule, situation: Situation, { starts }: Subject): boolean {
  if (!agent) return true;
  if (starts !== undefined && matchesWildcard(agent, starts)) return true;
  // With the tool named, the rule is about who is started, not about who starts them.
  return !(starts !== undefined && (tool || action === 'allow')) && matchesWildcard(agent, situation.agent);
}

export function rulesFor(action: Rule['action'], situation: Situation, subject: Subject): Rule[] {
  return situation.rules.map(spelledOut).filter((rule) => {
    const { path, host, tree, worktrees } = rule;
    return (
      rule.action === action &&
      (!tree || tree === situation.tree) &&
      (!worktrees || inWorktree(situation)) &&
      matchesTool(rule, situation, subject) &&
      matchesAgent(rule, situation, subject) &&
      (!path || (subject.file?.paths ?? []).some((each) => matchesPath(rule, situation, each))) &&
      matchesCommand(rule, subject) &&
      (!host ||
        (subject.host !== undefined &&
          [subject.host, subject.host.replace(/:\d+$/, '')].some((name) => matchesWildcard(host, name))))
    );
  });
}

function describe({ action: _, ...fields }: Rule): string {
  const named = Object.entries(fields).map(([field, value]) => `${field} "${value}"`);
  return named.join(', ') || 'every call';
}

/** What the deny and ask rules say, or else `auto`. Undefined leaves it to the allow rules and the defaults. */
export function restriction(situation: Situation, subject: Subject): Ruling | undefined {
  const [denying] = rulesFor('deny', situation, subject);
  if (denying) return { action: 'deny', reason: `A permission rule denies this (${describe(denying)}).` };
  if (situation.mode === 'auto') return { action: 'allow' };
  const [asking] = rulesFor('ask', situation, subject);
  return asking && ask(`A permission rule asks first (${describe(asking)}).`);
}
