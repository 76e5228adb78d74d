import { z } from 'zod';
import { rethrowBug } from '#shared/errors.ts';
import type { JsonObject } from '#shared/json.ts';
import { type Caller, defineTool, type Tool } from '../../calls/tool.ts';
import { clip, resultOf } from './content.ts';
import { elicit } from './elicitation.ts';
import type { Asking } from './link.ts';
import { gatherProperties, portableSchema, schemaOf } from './portable-schema.ts';
import type { Server } from './server.ts';
import { nameTools } from './tool-names.ts';
import { callSchema, parseAnswer, type ServerTool, taskSchema } from './wire.ts';

const MAX_DESCRIPTION = 4000;
/** The server checks the arguments against its own schema. */
const anyArguments = z.record(z.string(), z.unknown());

interface Schemas {
  parameters: JsonObject;
  foreignSchema: JsonObject;
  /** Gives arguments the server's own names again. */
  restore(input: object): object;
}

/** Anthropic refuses an argument with a name such as `$filter` or `ids[]`, so those go under plain ones. */
function schemasOf({ inputSchema }: ServerTool): Schemas {
  const portable = portableSchema(inputSchema);
  const names = Object.keys(schemaOf(portable.properties));
  const plainNames = new Map<string, string>();
  for (const [index, name] of names.entries()) {
    if (/^[\w.-]{1,64}$/.test(name)) continue;
    const plain = name.replace(/[^\w.-]/g, '_').slice(0, 56);
    const taken = !plain || names.includes(plain) || [...plainNames.values()].includes(plain);
    plainNames.set(name, taken ? `${plain}_${index}` : plain);
  }
  const rename = (schema: JsonObject): JsonObject => ({
    ...schema,
    properties: renameKeys(schemaOf(schema.properties), plainNames),
    ...(Array.isArray(schema.required) && {
      required: schema.required.map((name) => plainNames.get(String(name)) ?? name),
    }),
  });
  const ownNames = new Map([...plainNames].map(([own, plain]) => [plain, own]));
  return {
    parameters: rename(portable),
    foreignSchema: rename(gatherProperties(inputSchema)),
    restore: (input) => renameKeys({ ...input }, ownNames),
  };
}

function renameKeys<Value>(object: Record<string, Value>, names: Map<string, string>): Record<string, Value> {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [names.get(name) ?? name, value]));
}

/** `current` finds the server at the time of the call: its settings may have changed since the run began. */
export function serverTools(servers: readonly Server[], current: (name: string) => Server): Tool[] {
  const entries = servers.flatMap(({ name, tools }) => tools.map((spec) => ({ server: name, tool: spec.name, spec })));
  return nameTools(entries).map(({ name, server, spec }) => {
    const { parameters, foreignSchema, restore } = schemasOf(spec);
    return defineTool({
      name,
      description: clip(spec.description ?? `The tool ${spec.name} of the MCP server ${server}.`, MAX_DESCRIPTION),
      kind: 'other',
      input: anyArguments,
      parameters,
      foreignSchema,
      label: () => `Calling ${spec.name} on ${server}`,
      access: (input) => [{ kind: 'opaque', subject: `${server}: ${spec.name} ${JSON.stringify(restore(input))}` }],
      run: async (input, { run }) =>
        resultOf(parseAnswer(callSchema, await callTool(current(server), spec, restore(input), run))),
    });
  });
}

async function callTool(server: Server, spec: ServerTool, input: object, run: Caller): Promise<unknown> {
  const params = { name: spec.name, arguments: input };
  const asking: Partial<Asking> = {
    signal: run.signal,
    onProgress: () => run.pulse(),
    elicit: (form, lapse) => elicit(run, server.name, form, lapse),
  };
  if (spec.execution?.taskSupport !== 'required')
    return server.request('tools/call', params, { ...asking, inputSchema: spec.inputSchema });

  const { task } = parseAnswer(taskSchema, await server.request('tools/call', { ...params, task: {} }, asking));
  try {
    return await server.request('tasks/result', task, asking);
  } catch (error) {
    if (server.state.kind === 'ready') server.request('tasks/cancel', task).catch(rethrowBug);
    throw error;
  }
}
