import { Fault } from '#shared/errors.ts';
import type { Rule } from '#shared/rules.ts';
import { globMatcher, matchesWildcard } from '../../base/globs.ts';
import { namesItsJob } from './programs.ts';
import { EDIT_TOOLS, namesTool, ruleWords, spelledOut } from './rule-forms.ts';

const FILE_TOOLS = [
  ...EDIT_TOOLS,
  ...'shell read_file list_files search_code directory_tree land_changes skill'.split(' '),
];
const TOOLS = [
  ...FILE_TOOLS,
  ...`command_output stop_command web_fetch subagent wait_agents stop_agent agent_changes queue_tasks submit_plan ask_user memory publish_artifact
  mcp_find_tools mcp_call_tool mcp_list_resources mcp_read_resource mcp_list_events mcp_watch mcp_unwatch`.split(/\s+/),
];
/** The tools of MCP servers and external agents are known only once those run. */
const OTHERS_TOOL = /^(mcp_|\*)[^()]*$|^[^()]+:[\w*]+$/i;

function toolProblem({ tool, command, path, host }: Rule): string | undefined {
  if (!tool) return undefined;
  const isOneOf = (tools: string[]): boolean => tools.some((own) => namesTool(tool, own));
  if (!isOneOf(TOOLS) && !OTHERS_TOOL.test(tool)) return `There is no tool named ${tool}.`;
  if (command && !isOneOf(['shell'])) return `${tool} runs no commands.`;
  if (path && !isOneOf(FILE_TOOLS)) return `${tool} names no files.`;
  return host && !isOneOf(['web_fetch', 'shell']) ? `${tool} reaches no host that Coppice can see.` : undefined;
}

function commandProblem({ action, command }: Rule): string | undefined {
  if (!command) return undefined;
  const words = ruleWords(command);
  const bare = words.map(({ text, quoted }) => (quoted ? '' : text));
  const operator = bare.find((word) => /^(\d?[<>]|[;&|])|;$/.test(word));
  if (operator) return `Each command of a line is matched alone, so none holds ${operator}. Write a rule for each.`;
  if (/^\w+=/.test(bare[0] ?? '')) return `A command is matched without its variables. Leave out ${bare[0]}.`;
  const texts = words.map(({ text }) => text);
  return action === 'allow' && words.length === 1 && !namesItsJob(texts)
    ? `${texts[0]} runs whatever it is given, so the rule must also name what it runs.`
    : undefined;
}

function pathProblem({ path }: Rule): string | undefined {
  if (/^(\$\{?|%)[A-Z_]+\b/.test(path ?? '')) return 'Variables are not filled in. Start the path with ~/ or /.';
  try {
    globMatcher(path);
    return undefined;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return error.message;
  }
}

function hostProblem({ host, command, path }: Rule): string | undefined {
  if (!host) return undefined;
  if (command || path) return `No call has both a host and a ${command ? 'command' : 'path'}.`;
  return /[/\s@,]|:[a-z]+\./i.test(host)
    ? 'A host is one name such as example.com, with no scheme or path.'
    : undefined;
}

/** Why the rule can never match, if so. Its `agent` is checked only where `agents` names them all. */
export function ruleProblem(written: Rule, agents?: string[]): string | undefined {
  const rule = spelledOut(written);
  const { agent } = rule;
  if (agent && agents?.every((name) => !matchesWildcard(agent, name))) return `There is no agent named ${agent}.`;
  return toolProblem(rule) ?? commandProblem(rule) ?? pathProblem(rule) ?? hostProblem(rule);
}
