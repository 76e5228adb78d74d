export const READING = ['read_file', 'list_files', 'search_code', 'directory_tree'];

const SHELL = ['shell', 'command_output', 'stop_command'];
const DELEGATING = ['subagent', 'wait_agents', 'stop_agent'];

/** Claude Code's and OpenCode's names, in lower case without dashes or underscores. */
const FOREIGN = new Map<string, string[]>([
  ['read', ['read_file']],
  ['grep', ['search_code']],
  ['glob', ['list_files']],
  ['ls', ['directory_tree']],
  ['list', ['directory_tree']],
  ['write', ['write_file']],
  ['edit', ['edit_file']],
  ['multiedit', ['edit_file']],
  ['patch', ['apply_patch']],
  ['bash', SHELL],
  ['shell', SHELL],
  ['bashoutput', ['command_output']],
  ['killshell', ['stop_command']],
  ['killbash', ['stop_command']],
  ['task', DELEGATING],
  ['agent', DELEGATING],
  ['subagent', DELEGATING],
  ['askuserquestion', ['ask_user']],
  ['question', ['ask_user']],
  ['exitplanmode', ['submit_plan']],
]);

const OURS = [
  ...READING,
  ...SHELL,
  ...DELEGATING,
  ...'write_file edit_file apply_patch land_changes agent_changes queue_tasks submit_plan ask_user web_fetch skill memory'.split(
    ' ',
  ),
];

const squeeze = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

/** Our tools for a name from an agent file, or nothing if it has no known counterpart. */
export function toolsFor(name: string): string[] | undefined {
  if (name.endsWith('*')) return [name];
  if (name.startsWith('mcp__')) return [name.split('__').length === 2 ? `${name}__*` : name];
  const own = OURS.find((tool) => squeeze(tool) === squeeze(name));
  return FOREIGN.get(squeeze(name)) ?? (own ? [own] : undefined);
}
