import type { z } from 'zod';
import { type EngineMethodName, engineMethods, type Input, type Output } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import type { Soon } from '../base/hooks.ts';

/** Parses the input and runs one method of the IPC table. Expected failures are thrown as a `Fault`. */
export type Dispatch = <Name extends EngineMethodName>(name: Name, input: Input<Name>) => Promise<Output<Name>>;

type Parsed = { [Name in EngineMethodName]: z.output<(typeof engineMethods)[Name]['input']> };
export type AllHandlers = { [Name in EngineMethodName]: (input: Parsed[Name]) => Soon<Output<Name>> };

const rows: { [Name in EngineMethodName]: { input: z.ZodType<Parsed[Name]> } } = engineMethods;

/** A message of our own is a whole sentence for the person. zod's own need the field's name. */
function describeIssue({ path, message }: { path: PropertyKey[]; message: string }): string {
  return message.endsWith('.') ? message : `${path.join('.')}: ${message}`;
}

export function dispatcher(handlers: AllHandlers): Dispatch {
  return async (name, input) => {
    const parsed = rows[name].input.safeParse(input);
    if (parsed.success) return handlers[name](parsed.data);
    throw new Fault(parsed.error.issues.map(describeIssue).join('\n'), 'usage');
  };
}
