import { z } from 'zod';
import { rethrowBug } from '#shared/errors.ts';
import { type Caller, defineTool, type Tool } from '../../calls/tool.ts';
import { clip, resultOf } from './content.ts';
import type { Server } from './server.ts';
import { nameTools } from './tool-names.ts';
import { callSchema, parseAnswer, type ServerTool, taskSchema } from './wire.ts';

const MAX_DESCRIPTION = 4000;
/** The server checks the arguments against its own schema. */
const anyArguments = z.record(z.string(), z.unknown());

/** `current` finds the server at the time of the call: its settings may have changed since the run began. */
export function serverTools(servers: readonly Server[], current: (name: string) => Server): Tool[] {
  const entries = servers.flatMap(({ name, tools }) => tools.map((spec) => ({ server: name, tool: spec.name, spec })));
  return nameTools(entries).map(({ name, server, spec }) => {
    const { $schema: _, ...schema } = spec.inputSchema;
    return defineTool({
      name,
      description: clip(spec.description ?? `The tool ${spec.name} of the MCP server ${server}.`, MAX_DESCRIPTION),
      kind: 'other',
      input: anyArguments,
      // Providers refuse an object schema that lacks `properties`.
      parameters: { properties: {}, ...schema, type: 'object' },
      label: () => `Calling ${spec.name} on ${server}`,
      access: (input) => [{ kind: 'opaque', subject: `${server}: ${spec.name} ${JSON.stringify(input)}` }],
      run: async (input, { run }) =>
        resultOf(parseAnswer(callSchema, await callTool(current(server), spec, input, run))),
    });
  });
}

async function callTool(server: Server, spec: ServerTool, input: object, run: Caller): Promise<unknown> {
  const params = { name: spec.name, arguments: input };
  const asking = { signal: run.signal, onProgress: () => run.pulse() };
  if (spec.execution?.taskSupport !== 'required') return server.request('tools/call', params, asking);

  const { task } = parseAnswer(taskSchema, await server.request('tools/call', { ...params, task: {} }, asking));
  try {
    return await server.request('tasks/result', task, asking);
  } catch (error) {
    if (server.state.kind === 'ready') server.request('tasks/cancel', task).catch(rethrowBug);
    throw error;
  }
}
