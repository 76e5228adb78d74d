import type { z } from 'zod';
import type { ToolCall } from '#shared/calls.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import { isObject } from '#shared/json.ts';
import { parametersOf } from '../providers/tool-schemas.ts';
import { conform } from './conform.ts';
import type { Tool } from './tool.ts';

/** Such as `<|channel|>`, `</arg_value>` and `[TOOL_CALLS]`, which a server failed to take off a name. */
const TEMPLATE_TOKENS = /<[^<>=]*>|\[[A-Z_]+\]/g;
const TEMPLATE_WORDS = /^(functions?|tools?|default_api|to|assistant|commentary|analysis|final|json|\d*)$/;

/** For `Tool.parameters`, where a tool takes more than it shows the model. */
export function jsonSchemaOf(input: z.ZodType): object {
  return parametersOf({ input });
}

/** The tool of this name, once the pieces of a chat template that stick to it are taken off. */
export function findTool(tools: readonly Tool[], name: string): Tool | undefined {
  const exact = tools.find((tool) => tool.name === name);
  if (exact) return exact;
  const words = name.replace(TEMPLATE_TOKENS, ' ').split(/[^\w-]+/);
  const [bare, other] = new Set(words.filter((word) => !TEMPLATE_WORDS.test(word)));
  return other ? undefined : tools.find((tool) => tool.name === bare);
}

function decode(tool: Tool, { args, freeform, broken }: ToolCall): unknown {
  if (broken) throw new Fault(`This call was not run. ${broken}`);
  if (freeform && tool.freeform) return { [tool.freeform.field]: args };
  try {
    return JSON.parse(args || '{}');
  } catch (error) {
    throw new Fault(`This call was not run, because its arguments are not valid JSON: ${messageOf(error)}`);
  }
}

/** Throws a `Fault` that names every argument that is missing, wrong or unknown. */
function parseArguments(tool: Tool, args: unknown): unknown {
  const { foreignSchema, aliases } = tool;
  const schema = foreignSchema ?? jsonSchemaOf(tool.input);
  const { value, faults } = conform(args, schema, { aliases, foreign: foreignSchema !== undefined });
  const parsed = tool.input.safeParse(value, {
    error: (issue) => (issue.input === undefined ? 'is missing' : undefined),
  });
  if (parsed.success && faults.length === 0) return parsed.data;
  const issues = (parsed.error?.issues ?? []).map(
    ({ path, message }) => `${path.join('.') || 'arguments'}: ${message}`,
  );
  const shown = parametersOf(tool);
  const names = 'properties' in shown && isObject(shown.properties) ? Object.keys(shown.properties).join(', ') : '';
  const lines = [...faults, ...issues].map((fault) => `- ${fault}`);
  if (faults.length > 0) lines.push(`Its arguments are: ${names || 'none'}.`);
  throw new Fault(`This ${tool.name} call was not run. Fix its arguments and call it again:\n${lines.join('\n')}`);
}

/** The tool that a call is for, and its validated arguments. Throws a `Fault` that tells the model what to fix. */
export function resolveCall(tools: readonly Tool[], made: ToolCall): { tool: Tool; input: unknown } {
  const named = (name: string): Tool => {
    const tool = findTool(tools, name);
    if (tool) return tool;
    const listed = tools.filter(({ offered }) => offered !== 'unlisted');
    throw new Fault(`You have no tool "${name}". Your tools are: ${listed.map((one) => one.name).join(', ')}.`);
  };
  const tool = named(made.name);
  const input = parseArguments(tool, decode(tool, made));
  const meant = tool.redirect?.(input);
  if (!meant) return { tool, input };
  const other = named(meant.tool);
  return { tool: other, input: parseArguments(other, meant.args) };
}
