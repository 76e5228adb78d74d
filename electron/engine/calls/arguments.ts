import type { ToolCall } from '#shared/calls.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Tool } from './tool.ts';

function decode(tool: Tool, { args, freeform, broken }: ToolCall): unknown {
  if (broken) throw new Fault(`This call was not run. ${broken}`);
  if (freeform && tool.freeform) return { [tool.freeform.field]: args };
  try {
    return JSON.parse(args || '{}');
  } catch (error) {
    throw new Fault(`This call was not run, because its arguments are not valid JSON: ${messageOf(error)}`);
  }
}

/** Throws a `Fault` that names every field that is missing or wrong. */
export function parseArguments<Input>(tool: Tool<Input>, call: ToolCall): Input {
  const parsed = tool.input.safeParse(decode(tool, call), {
    error: (issue) => (issue.input === undefined ? 'is missing' : undefined),
  });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `- ${path.join('.') || 'arguments'}: ${message}`);
  throw new Fault(`This ${tool.name} call was not run. Mend its arguments and call it again:\n${faults.join('\n')}`);
}
