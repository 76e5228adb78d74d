// Our calls as a hook that was written for Claude Code expects to see them.

import { isObject } from '#shared/json.ts';
import type { Access, Call } from '../../calls/tool.ts';
import { patchedFiles } from '../files/apply-patch.ts';

export interface ClaudeCall {
  name: string;
  /** All that a matcher may call it. */
  names: string[];
  input: Record<string, unknown>;
  access: Access[];
}

/** By our tool: its names there, and those of its arguments by ours. */
const TOOLS: Record<string, [names: string[], args: Record<string, string>]> = {
  shell: [['Bash'], { command: 'command', background: 'run_in_background' }],
  read_file: [['Read'], { path: 'file_path', offset: 'offset', limit: 'limit' }],
  write_file: [['Write'], { path: 'file_path', content: 'content' }],
  edit_file: [
    ['Edit', 'MultiEdit'],
    { path: 'file_path', old_text: 'old_string', new_text: 'new_string', replace_all: 'replace_all' },
  ],
  search_code: [['Grep'], { pattern: 'pattern', path: 'path', glob: 'glob' }],
  list_files: [['Glob'], { pattern: 'pattern', path: 'path' }],
  directory_tree: [['LS'], { path: 'path' }],
  web_fetch: [['WebFetch'], { url: 'url' }],
  subagent: [
    ['Agent', 'Task'],
    { agent: 'subagent_type', description: 'description', prompt: 'prompt', model: 'model' },
  ],
  skill: [['Skill'], { name: 'skill' }],
};

/** Tools whose arguments have no counterpart there. */
const RENAMED: Record<string, string> = { ask_user: 'AskUserQuestion', submit_plan: 'ExitPlanMode' };

function translate(call: Call, tool: string, ours: Record<string, unknown>, access: Access[]): ClaudeCall {
  const [names, args] = TOOLS[tool] ?? [[RENAMED[tool] ?? tool], undefined];
  const given = Object.entries(args ?? {}).filter(([key]) => ours[key] != null);
  const input = args ? Object.fromEntries(given.map(([key, theirs]) => [theirs, ours[key]])) : ours;
  if (args && typeof input.file_path === 'string') input.file_path = call.locate(input.file_path).real;
  return { name: names[0] ?? tool, names: [...names, call.tool], input, access };
}

/** A patch is one Write or Edit for each of its files, so that a guard or a formatter sees them all. */
export function claudeCalls(call: Call, access: Access[]): ClaudeCall[] {
  const { input } = call;
  if (call.tool !== 'apply_patch') return [translate(call, call.tool, isObject(input) ? input : {}, access)];
  return patchedFiles(input).flatMap((file) => {
    const asCall = (tool: string, path: string, args: object): ClaudeCall =>
      translate(call, tool, { path, ...args }, [{ kind: 'write', path }]);
    if (file.kind === 'add') return [asCall('write_file', file.path, { content: `${file.lines.join('\n')}\n` })];
    const { hunks = [], moveTo = file.path } = file.kind === 'update' ? file : {};
    const without = (left: string): string =>
      hunks.flatMap(({ lines }) => lines.filter(({ sign }) => sign !== left).map(({ text }) => text)).join('\n');
    return [...new Set([file.path, moveTo])].map((path) =>
      asCall('edit_file', path, { old_text: without('+'), new_text: without('-') }),
    );
  });
}

/** The call's arguments with a hook's `updatedInput` over them. */
export function updatedArguments({ tool, input }: Call, updated: Record<string, unknown>): object {
  const [, args] = TOOLS[tool] ?? [];
  if (!args || !isObject(input)) return updated;
  const changed = Object.entries(args).filter(([, theirs]) => theirs in updated);
  return { ...input, ...Object.fromEntries(changed.map(([ours, theirs]) => [ours, updated[theirs]])) };
}
